#include "wave/inputs/inputs.h"

#include "wave/inputs/draw.h"

enum {
    ARGUMENT_GROUPS = 60,
    GROUP_BUFFERS = ARGUMENT_GROUPS,
    GROUP_ELSEWHERE = 2 * ARGUMENT_GROUPS,
    GROUP_LOCAL,
    GROUP_PRIVATE,
    GROUP_IMAGES,
    MOST_BUFFERS = 0xff,
    LOCAL_BUFFER_GAP = 1 << 16,
    PRIVATE_BUFFER_GAP = 1 << 10,
    LANE_BUFFER_GAP = 1 << 12,
};

static uint64_t next_random(uint64_t *state)
{
    return *state = scramble(*state, 1);
}

static LaneMask choose_exec(const Inputs *inputs, uint64_t random)
{
    const Interface *interface = inputs->interface;
    unsigned work_items = inputs->group_size[0] * inputs->group_size[1] * inputs->group_size[2];
    bool is_bounded =
        interface->is_kernel || interface->group_size.is_given || interface->group_size.required[0];
    unsigned count = is_bounded ? MIN(work_items, interface->wave_size) : interface->wave_size;
    uint64_t bits = scramble(random, 0);
    LaneMask choices[] = {UINT64_MAX,
                          UINT64_MAX,
                          UINT64_MAX,
                          UINT64_MAX,
                          bits,
                          bits & scramble(random, 1),
                          low_bits(1 + bits % count),
                          lane_bit(bits % count)};
    LaneMask exec = choices[random % G_N_ELEMENTS(choices)];
    return exec & low_bits(count) ? exec & low_bits(count) : low_bits(count);
}

/* Where waves meet at barriers, two of them show nearly all that more would. */
static const uint16_t *wished_shape(const Interface *interface, uint64_t random)
{
    enum { SHAPES = 8 };
    static const uint16_t alone[SHAPES][3] = {{64, 1, 1},  {64, 1, 1}, {8, 8, 1},  {8, 8, 1},
                                              {16, 16, 1}, {4, 4, 4},  {4, 16, 1}, {256, 1, 1}};
    static const uint16_t together[SHAPES][3] = {{256, 1, 1}, {128, 1, 1}, {128, 1, 1}, {128, 1, 1},
                                                 {16, 8, 1},  {16, 8, 1},  {16, 16, 1}, {8, 8, 2}};
    /* These leave a wave partly empty, and make a division by the size inexact. */
    static const uint16_t odd[][3] = {{1, 1, 1}, {5, 3, 1}, {7, 9, 1}, {10, 10, 1}};
    if (random >> 32 & 1 && (random >> 40) % 4 == 0)
        return odd[random % G_N_ELEMENTS(odd)];
    return (interface->synchronizes ? together : alone)[random % SHAPES];
}

static void choose_shape(Inputs *inputs, uint64_t random)
{
    const Interface *interface = inputs->interface;
    const WorkGroupSize *limits = &interface->group_size;
    const uint16_t *shape = wished_shape(interface, random);
    uint16_t *size = inputs->group_size;
    unsigned work_items = 1;
    for (unsigned i = 0; i < 3; i++) {
        size[i] = limits->required[i] ? limits->required[i]
                                      : CLAMP(limits->most / work_items, 1, shape[i]);
        work_items *= size[i];
    }
    if (work_items < limits->least && !limits->required[0]) {
        if (limits->least % (size[1] * size[2]))
            size[1] = size[2] = 1;
        work_items = limits->least;
        size[0] = work_items / (size[1] * size[2]);
    }
    unsigned waves = MAX(1, work_items / interface->wave_size);
    inputs->first_work_item = random >> 8 & 1 ? (random >> 16) % waves * interface->wave_size : 0;
}

void inputs_init(Inputs *inputs, const Interface *interface, uint64_t seed)
{
    /* In eighths: how many arguments and buffers get wild values. */
    static const unsigned wildness[] = {0, 8, 0, 1, 4, 0, 8, 2};
    uint64_t state = scramble(seed, seed);
    *inputs = (Inputs){.interface = interface, .seed = seed, .uniform = seed % 8 == 5};
    choose_shape(inputs, seed ? next_random(&state) : 0);
    inputs->exec = choose_exec(inputs, seed ? next_random(&state) : 0);
    unsigned wild = wildness[seed % G_N_ELEMENTS(wildness)];
    bool alike = next_random(&state) % 2; /* all buffers */
    uint8_t usual = next_random(&state) % CALM_ROLLS + (wild == 8 ? CALM_ROLLS : 0);
    for (unsigned group = 0; group < INPUT_GROUPS; group++) {
        uint64_t random = next_random(&state);
        inputs->rolls[group] = random % CALM_ROLLS + ((random >> 8) % 8 < wild ? CALM_ROLLS : 0);
        if (group >= GROUP_BUFFERS && (alike || (random >> 16) % 2))
            inputs->rolls[group] = usual;
    }
    if (seed % SPECIAL_PERIOD == SPECIAL_TURN)
        memset(inputs->rolls, SPECIAL_ROLL, sizeof inputs->rolls);
}

unsigned inputs_wave_count(const Inputs *inputs)
{
    unsigned work_items = inputs->group_size[0] * inputs->group_size[1] * inputs->group_size[2];
    return inputs->all_waves ? (work_items - 1) / inputs->interface->wave_size + 1 : 1;
}

void inputs_vary(Inputs *inputs, uint64_t random)
{
    unsigned rarity = 2U << next_random(&random) % 3;
    for (unsigned group = 0; group < INPUT_GROUPS; group++)
        if (next_random(&random) % rarity == 0)
            inputs->rolls[group] = (random >> 8) % (random >> 16 & 1 ? ROLLS : CALM_ROLLS);
    if (next_random(&random) % 2)
        inputs->seed = (uint32_t)random;
}

void inputs_make_tiny(Inputs *inputs)
{
    memset(inputs->rolls, TINY_ROLL, sizeof inputs->rolls);
}

void inputs_enrich(Inputs *inputs, uint64_t random)
{
    for (unsigned group = GROUP_BUFFERS; group < INPUT_GROUPS; group++)
        if (next_random(&random) % 2)
            inputs->rolls[group] = BITS_ROLL;
}

static unsigned hash_patch(const void *patch)
{
    return scramble(0, ((const Patch *)patch)->address);
}

static uint64_t patch_bit(uint64_t address)
{
    return UINT64_C(1) << scramble(0, address) % 64;
}

static const Patch *patch_at(const Inputs *inputs, uint64_t address)
{
    return inputs->patched && inputs->patched & patch_bit(address)
               ? g_hash_table_lookup(inputs->patches, &(Patch){.address = address})
               : NULL;
}

static void add_patch(Inputs *inputs, Patch patch)
{
    if (!inputs->patches)
        inputs->patches = g_hash_table_new_full(hash_patch, g_int64_equal, g_free, NULL);
    g_hash_table_add(inputs->patches, g_memdup2(&patch, sizeof patch));
    inputs->patched |= patch_bit(patch.address);
}

void inputs_copy(Inputs *to, const Inputs *from)
{
    *to = *from;
    to->patches = NULL;
    if (!from->patches)
        return;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, from->patches);
    for (void *patch; g_hash_table_iter_next(&iterator, &patch, NULL);)
        add_patch(to, *(Patch *)patch);
}

void inputs_clear(Inputs *inputs)
{
    g_clear_pointer(&inputs->patches, g_hash_table_unref);
    inputs->patched = 0;
}

/* The address that an input has by its meaning, for one of a register that holds it. */
static inline uint64_t resolve(const Interface *interface, uint64_t address)
{
    uint32_t dword = (uint32_t)address / DWORD_BYTES;
    if (address_region(address) != REGION_REGISTERS || dword >= DWORD_COUNT)
        return address;
    const InputRegister *entry = &interface->registers[dword];
    if (entry->content == CONTENT_PRELOADED)
        return address_in(REGION_KERNARG, entry->value);
    if (entry->content != CONTENT_PASSED)
        return address;
    return address_of_register(DWORD_COUNT + entry->value, address_lane(address));
}

static inline const InputRegister *entry_at(const Interface *interface, uint64_t address)
{
    const GArray *entries = interface->kernarg;
    uint64_t index = address_offset(address) / DWORD_BYTES;
    switch (address_region(address)) {
    case REGION_KERNARG: break;
    case REGION_REGISTERS:
        if ((uint32_t)address / DWORD_BYTES < DWORD_COUNT)
            return &interface->registers[(uint32_t)address / DWORD_BYTES];
        entries = interface->passed;
        index = (uint32_t)address / DWORD_BYTES - DWORD_COUNT;
        break;
    case REGION_PRIVATE:
        entries = interface->stack;
        index = ((uint32_t)address - interface->stack_start) / DWORD_BYTES;
        break;
    default: return NULL;
    }
    const InputRegister *entry =
        index < entries->len ? &g_array_index(entries, InputRegister, index) : NULL;
    return entry && entry->content != CONTENT_UNDEFINED ? entry : NULL;
}

/* An inreg argument that has spilled into a VGPR is still the same in every lane. */
static uint64_t home_of(const Interface *interface, uint64_t address)
{
    address = resolve(interface, address);
    const InputRegister *entry =
        address_region(address) == REGION_REGISTERS ? entry_at(interface, address) : NULL;
    return entry && entry->is_uniform ? address_in(REGION_REGISTERS, (uint32_t)address) : address;
}

bool inputs_is_patched(const Inputs *inputs, uint64_t address)
{
    return patch_at(inputs, home_of(inputs->interface, address));
}

void inputs_patch(Inputs *inputs, uint64_t address, uint64_t value, unsigned bytes)
{
    while (bytes) {
        unsigned skipped = address % DWORD_BYTES, count = MIN(bytes, DWORD_BYTES - skipped);
        uint32_t bits = low_bits(8 * count) << 8 * skipped;
        uint32_t kept = inputs_word(inputs, address - skipped) & ~bits;
        add_patch(inputs, (Patch){home_of(inputs->interface, address - skipped),
                                  kept | (value << 8 * skipped & bits)});
        address += count;
        value >>= 8 * count;
        bytes -= count;
    }
}

/* Puts each id where the byte of `shifts` for its dimension says. */
static uint32_t pack_ids(uint32_t shifts, const uint32_t *ids)
{
    uint32_t packed = 0;
    for (unsigned i = 0; i < 3; i++, shifts >>= 8)
        if (shifts & 0xff)
            packed |= ids[i] << ((shifts & 0xff) - 1) % 32;
    return packed;
}

static uint32_t ids_value(const Inputs *inputs, const InputRegister *entry, unsigned lane)
{
    const Interface *interface = inputs->interface;
    uint32_t ids[3] = {0}, item = inputs->first_work_item + lane;
    /* Most waves are of the first work-group, which passes a kernel's tests of bounds. */
    bool is_first_group = inputs->seed % 3 != 1;
    for (unsigned i = 0; i < 3; item /= inputs->group_size[i++])
        if (entry->content == CONTENT_ITEM_IDS)
            ids[i] = item % inputs->group_size[i];
        else if (entry->content == CONTENT_GROUP_IDS && !is_first_group)
            ids[i] = scramble(inputs->seed, i) % interface->group_counts[i];
    if (entry->content == CONTENT_WAVE_ID)
        ids[0] = inputs->first_work_item / interface->wave_size;
    return pack_ids(entry->value, ids);
}

static uint32_t align_pointer(const InputRegister *entry, uint32_t offset)
{
    return entry->value ? offset & -entry->value : offset;
}

/* Now and then a buffer straddles a multiple of 2^32, which a lost carry would show. */
static uint64_t global_pointer(const Inputs *inputs, unsigned argument, unsigned lane)
{
    enum { NEAR_CARRY = -64 };
    uint32_t low = (inputs->seed % 4 == 3 ? NEAR_CARRY : 0) +
                   (inputs->seed % 3 == 2 ? lane * LANE_BUFFER_GAP : 0);
    return (uint64_t)(argument % MOST_BUFFERS + 1) << BUFFER_SHIFT | low;
}

static uint32_t local_pointer(unsigned argument)
{
    return (argument + 1) * LOCAL_BUFFER_GAP;
}

/* Into memory that is not the function's own: below its stack, if there is room. */
static uint32_t private_pointer(const Inputs *inputs, unsigned argument)
{
    return (inputs->interface->stack_start ? 0 : STACK_END) +
           (argument % 24 + 4) * PRIVATE_BUFFER_GAP;
}

static uint64_t flat_pointer(const Inputs *inputs, unsigned argument, unsigned lane)
{
    enum { PERIOD = 8, LOCAL_TURN = 4, PRIVATE_TURN = 7 };
    switch (inputs->seed % PERIOD) {
    case LOCAL_TURN: return address_in(REGION_LOCAL, local_pointer(argument));
    case PRIVATE_TURN: return address_in(REGION_PRIVATE, private_pointer(inputs, argument));
    default: return global_pointer(inputs, argument, lane);
    }
}

/* Of a buffer of dwords that is mostly too large to run off. */
static uint32_t descriptor_word(const Inputs *inputs, const InputRegister *entry, unsigned lane)
{
    enum { STRIDE = 16, FEW_RECORDS = 40, IN_ORDER = 0xfac, RAW_BOUNDS = 3 << 28 };
    enum { FORMAT_GFX6 = 0x77 << 12, FORMAT_GFX10 = 77 << 12 | 1 << 24, FORMAT_GFX11 = 63 << 12 };
    uint64_t base = global_pointer(inputs, entry->argument, lane);
    unsigned generation = inputs->interface->generation;
    switch (entry->value) {
    case 0: return base;
    case 1: return base >> 32 | (inputs->seed % 4 == 1 ? 0 : STRIDE) << 16;
    case 2: return inputs->seed % 8 == 3 ? FEW_RECORDS : INT32_MAX;
    default:
        return IN_ORDER | (generation < 10    ? FORMAT_GFX6
                           : generation == 10 ? FORMAT_GFX10 | RAW_BOUNDS
                                              : FORMAT_GFX11 | RAW_BOUNDS);
    }
}

static uint32_t entry_value(const Inputs *inputs, const InputRegister *entry, uint64_t address)
{
    if (entry->content == CONTENT_FIXED)
        return entry->value;
    unsigned lane = inputs->uniform || entry->is_uniform ? 0 : address_lane(address);
    Content content = entry->content;
    bool is_high = content == CONTENT_DOUBLE_HIGH || content == CONTENT_LONG_HIGH;
    uint64_t key = address_in_lane(address_region(address), lane, address - is_high * DWORD_BYTES);
    /* Each wave of a compute shader has lanes of its own. */
    if (inputs->all_waves && !inputs->uniform && !entry->is_uniform)
        key ^= (uint64_t)inputs->first_work_item << BUFFER_SHIFT;
    Draw draw = {inputs, inputs->rolls[entry->argument % ARGUMENT_GROUPS],
                 scramble(inputs->seed, key)};
    switch (content) {
    case CONTENT_POINTER_LOW:
        return align_pointer(entry, global_pointer(inputs, entry->argument, lane));
    case CONTENT_POINTER_HIGH: return global_pointer(inputs, entry->argument, lane) >> 32;
    case CONTENT_FLAT_POINTER_LOW:
        return align_pointer(entry, flat_pointer(inputs, entry->argument, lane));
    case CONTENT_FLAT_POINTER_HIGH: return flat_pointer(inputs, entry->argument, lane) >> 32;
    case CONTENT_LOCAL_POINTER: return align_pointer(entry, local_pointer(entry->argument));
    case CONTENT_PRIVATE_POINTER:
        return align_pointer(entry, private_pointer(inputs, entry->argument));
    case CONTENT_MAYBE_DESCRIPTOR:
        if (scramble(inputs->seed, entry->argument) % 4 == 1)
            return draw_argument(draw, &(InputRegister){.content = CONTENT_INTEGER});
        return descriptor_word(inputs, entry, lane);
    case CONTENT_DESCRIPTOR: return descriptor_word(inputs, entry, lane);
    case CONTENT_GROUP_IDS:
    case CONTENT_ITEM_IDS:
    case CONTENT_WAVE_ID: return ids_value(inputs, entry, address_lane(address));
    case CONTENT_UNDEFINED: return scramble(inputs->seed, address);
    default: return draw_argument(draw, entry);
    }
}

/* The hidden arguments of code object version 5. */
static uint32_t implicit_argument(const Inputs *inputs, uint64_t offset)
{
    enum { SIZE_XY = 12, SIZE_Z = 16, POINTERS = 72, POINTERS_END = 120 };
    enum { DIMENSIONS = 64, PRIVATE = 192, LOCAL = 196, QUEUE_HIGH = 204 };
    switch (offset) {
    case SIZE_XY: return inputs->group_size[0] | inputs->group_size[1] << 16;
    case SIZE_Z: return inputs->group_size[2];
    case DIMENSIONS: return 3;
    case PRIVATE: return address_in(REGION_PRIVATE, 0) >> 32;
    case LOCAL: return address_in(REGION_LOCAL, 0) >> 32;
    case QUEUE_HIGH: return address_in(REGION_QUEUE, 0) >> 32;
    default: break;
    }
    /* For printf, host calls, the heap and so on: each points to a buffer of its own. */
    if (offset >= POINTERS && offset < POINTERS_END && offset % 8)
        return (MOST_BUFFERS - offset / 8) << (BUFFER_SHIFT - 32);
    return offset < SIZE_XY ? inputs->interface->group_counts[offset / DWORD_BYTES] : 0;
}

static uint32_t grid_size(const Inputs *inputs, unsigned dimension)
{
    return inputs->interface->group_counts[dimension] * inputs->group_size[dimension];
}

/* With no operating system, the sizes of the grid come before a kernel's arguments. */
static uint32_t legacy_argument(const Inputs *inputs, unsigned dword)
{
    return dword < 3   ? inputs->interface->group_counts[dword]
           : dword < 6 ? grid_size(inputs, dword - 3)
                       : inputs->group_size[dword % 3];
}

static uint32_t dispatch_packet(const Inputs *inputs, uint64_t offset)
{
    enum { SIZE_XY = 4, SIZE_Z = 8, GRID = 12, GRID_END = 24 };
    if (offset == SIZE_XY || offset == SIZE_Z)
        return implicit_argument(inputs, offset + 8);
    return offset >= GRID && offset < GRID_END ? grid_size(inputs, (offset - GRID) / DWORD_BYTES)
                                               : 0;
}

static uint32_t queue_word(uint64_t offset)
{
    enum { LOCAL = 0x40, PRIVATE = 0x44 };
    return address_in(offset == LOCAL     ? REGION_LOCAL
                      : offset == PRIVATE ? REGION_PRIVATE
                                          : 0,
                      0) >>
           32;
}

static uint32_t memory_word(const Inputs *inputs, uint64_t address)
{
    uint64_t buffer = address_buffer(address);
    Region region = address_region(address);
    unsigned group = buffer && buffer <= MOST_BUFFERS
                         ? GROUP_BUFFERS + (buffer - 1) % ARGUMENT_GROUPS
                     : region == REGION_LOCAL   ? GROUP_LOCAL
                     : region == REGION_PRIVATE ? GROUP_PRIVATE
                     : region == REGION_IMAGES  ? GROUP_IMAGES
                                                : GROUP_ELSEWHERE;
    Draw draw = {inputs, inputs->rolls[group], scramble(inputs->seed, address)};
    return group == GROUP_IMAGES ? draw_argument(draw, &(InputRegister){.content = CONTENT_FLOAT})
                                 : draw_memory(draw, address);
}

uint32_t inputs_word(const Inputs *inputs, uint64_t address)
{
    const Interface *interface = inputs->interface;
    if (address_region(address) == REGION_REGISTERS && inputs->patches)
        address = home_of(interface, address);
    else
        address = resolve(interface, address);
    const Patch *patch = patch_at(inputs, address);
    if (patch)
        return patch->value;
    const InputRegister *entry = entry_at(interface, address);
    if (entry)
        return entry_value(inputs, entry, address);
    uint64_t offset = address_offset(address);
    switch (address_region(address)) {
    case REGION_KERNARG:
        if (offset < interface->kernarg_start)
            return legacy_argument(inputs, offset / DWORD_BYTES);
        if (!interface->knows_arguments || !interface->is_kernel ||
            offset < interface->implicit_start)
            break;
        return implicit_argument(inputs, offset - interface->implicit_start);
    case REGION_IMPLICIT_ARGUMENTS: return implicit_argument(inputs, offset);
    case REGION_DISPATCH: return dispatch_packet(inputs, offset);
    case REGION_QUEUE: return queue_word(offset);
    case REGION_SYMBOL_TABLE:
        return address_in(REGION_SYMBOLS, offset & ~UINT64_C(7)) >> offset % 8 * 8;
    default: break;
    }
    return memory_word(inputs, address);
}

bool inputs_is_free(const Inputs *inputs, uint64_t address)
{
    address = resolve(inputs->interface, address);
    const InputRegister *entry = entry_at(inputs->interface, address);
    Region region = address_region(address);
    if (entry)
        return entry->content >= CONTENT_ANY && entry->content <= CONTENT_DOUBLE_HIGH &&
               !entry->span && !entry->is_plain;
    return region == REGION_ORDINARY || region >= REGION_RESULTS;
}
