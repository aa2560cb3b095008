#include "wave/inputs.h"

typedef enum __attribute__((packed)) Flavour {
    TINY,
    SMALL,
    MEDIUM,
    NEGATIVE, /* and small */
    SCALED,   /* of any length in bits */
    BITS,
    ONES,
    EDGE,
    CONSTANT, /* near one of the function's own */
    FRACTION,
    MODERATE,
    WIDE,
    FLOAT_EDGE,
    PURE_FLAVOURS,
    PLAUSIBLE = PURE_FLAVOURS, /* small integers among moderate floats, as in a struct */
    SENTINELS, /* tiny values among those that the function looks for, as in a list with an end */
    MIXED,
} Flavour;

/* The first half of each list is calm: values that real programs see, which keep loops short and
 * indices in bounds. The second half looks for corner cases. */
enum { TINY_ROLL = 4, BITS_ROLL = 6 /* for memory */, CALM_ROLLS = 8, ROLLS = 16 };
static const Flavour integer_flavours[ROLLS] = {SMALL,  SMALL,  SMALL, MEDIUM,  TINY, MEDIUM,
                                                MEDIUM, TINY,   MIXED, MIXED,   BITS, NEGATIVE,
                                                SCALED, SCALED, EDGE,  CONSTANT};
static const Flavour float_flavours[ROLLS] = {
    MODERATE, MODERATE, MODERATE, MODERATE, MODERATE, FRACTION, FRACTION,   FRACTION,
    MIXED,    MIXED,    MIXED,    WIDE,     WIDE,     BITS,     FLOAT_EDGE, CONSTANT};
static const Flavour any_flavours[ROLLS] = {MODERATE, FRACTION, SMALL, SENTINELS, TINY, PLAUSIBLE,
                                            BITS,     MEDIUM,   MIXED, ONES,      BITS, ONES,
                                            SCALED,   WIDE,     EDGE,  CONSTANT};

enum {
    ARGUMENT_GROUPS = 60,
    GROUP_BUFFERS = ARGUMENT_GROUPS,
    GROUP_ELSEWHERE = 2 * ARGUMENT_GROUPS,
    GROUP_LOCAL,
    GROUP_PRIVATE,
    GROUP_IMAGES,
    MOST_BUFFERS = 0xff,
    GROUPS_IN_GRID = 4,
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
    unsigned count =
        interface->is_kernel ? MIN(work_items, interface->wave_size) : interface->wave_size;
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
    /* Whole-quad mode would switch on the rest of a quad, which only later states show. */
    if (interface->is_pixel_shader)
        exec = (exec & 0x1111111111111111U) * 0xf;
    return exec & low_bits(count) ? exec & low_bits(count) : low_bits(count);
}

static void choose_shape(Inputs *inputs, uint64_t random)
{
    static const uint16_t shapes[][3] = {{64, 1, 1},  {64, 1, 1}, {8, 8, 1},  {8, 8, 1},
                                         {16, 16, 1}, {4, 4, 4},  {4, 16, 1}, {256, 1, 1}};
    const Interface *interface = inputs->interface;
    const uint16_t *shape = shapes[random % G_N_ELEMENTS(shapes)];
    unsigned room = interface->most_work_items, work_items = 1;
    for (unsigned i = 0; i < 3; i++) {
        inputs->group_size[i] = MIN(shape[i], room / work_items);
        work_items *= inputs->group_size[i];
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
    return inputs->patched & patch_bit(address)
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

bool inputs_is_patched(const Inputs *inputs, uint64_t address)
{
    return patch_at(inputs, address);
}

void inputs_patch(Inputs *inputs, uint64_t address, uint64_t value, unsigned bytes)
{
    while (bytes) {
        unsigned skipped = address % DWORD_BYTES, count = MIN(bytes, DWORD_BYTES - skipped);
        uint32_t bits = low_bits(8 * count) << 8 * skipped;
        uint32_t kept = inputs_word(inputs, address - skipped) & ~bits;
        add_patch(inputs, (Patch){address - skipped, kept | (value << 8 * skipped & bits)});
        address += count;
        value >>= 8 * count;
        bytes -= count;
    }
}

static uint32_t draw_float(uint64_t random, int least_exponent, unsigned exponents, bool negative)
{
    /* Short fractions make sums exact, and ties when rounding. */
    uint32_t fraction = random & ((random >> 24) % 8 ? 0x7fffff : 0x700000);
    uint32_t exponent = 127 + least_exponent + (uint32_t)(random >> 32) % exponents;
    return (uint32_t)negative << 31 | exponent << 23 | fraction;
}

static int64_t draw_constant(const Inputs *inputs, uint64_t random)
{
    static const int nearby[] = {0, 0, 1, -1};
    const GArray *constants = inputs->interface->constants;
    uint64_t constant =
        constants->len ? g_array_index(constants, int64_t, random % constants->len) : 0;
    return constant + nearby[(random >> 32) % G_N_ELEMENTS(nearby)];
}

static uint32_t draw(const Inputs *inputs, Flavour flavour, uint64_t random)
{
    static const uint32_t edges[] = {
        0,    1,      2,      UINT32_MAX, UINT32_MAX - 1, INT32_MAX, 1U << 31, 0x7f, 0x80,
        0xff, 0x7fff, 0x8000, 0xffff,     0x10000,        31,        32,       63,   64};
    static const uint32_t float_edges[] = {0,          0x3f800000, 0x3f000000, 0x40000000,
                                           0x7f800000, 0x7fc00000, 1,          0x7fffff,
                                           0x800000,   0x7f7fffff, 0x4f000000, 0x4b000000};
    const GArray *sentinels = inputs->interface->sentinels;
    uint32_t low = random, high = random >> 32;
    switch (flavour) {
    case TINY: return low % 4;
    case SMALL: return low % 20;
    case MEDIUM: return low % 300;
    case NEGATIVE: return low % 24 - 20;
    case SCALED: return (int32_t)(high % 4 ? low >> 1 : low) >> (high >> 8) % 32;
    case BITS: return low;
    case ONES: return UINT32_MAX;
    case EDGE: return edges[low % G_N_ELEMENTS(edges)];
    case CONSTANT: return draw_constant(inputs, random);
    case FRACTION: return draw_float(random, -4, 4, false);
    case MODERATE: return draw_float(random, -3, 8, high >> 30 == 0);
    case WIDE:
        return high >> 28 & 3 ? draw_float(random, -30, 70, high >> 31)
                              : draw_float(random, -127, 255, high >> 31);
    case FLOAT_EDGE: return float_edges[low % G_N_ELEMENTS(float_edges)] | high << 31;
    case SENTINELS:
        return sentinels->len && high % 2 ? g_array_index(sentinels, uint32_t, low % sentinels->len)
                                          : low % (sentinels->len ? 4 : 20);
    case PLAUSIBLE: return draw(inputs, low % 2 ? SMALL : MODERATE, scramble(random, 0));
    default: return draw(inputs, low % PURE_FLAVOURS, scramble(random, 0));
    }
}

static uint64_t draw_double(const Inputs *inputs, Flavour flavour, uint64_t random)
{
    enum { EXTRA_BITS = 29 }; /* of a double's fraction beyond a float's */
    uint64_t other = scramble(random, 1);
    flavour = flavour == MIXED ? other % PURE_FLAVOURS : flavour;
    if (flavour == BITS || flavour == SCALED)
        return flavour == BITS ? other : other >> random % 64;
    if (flavour == CONSTANT) {
        int64_t constant = draw_constant(inputs, random);
        return constant == (int32_t)constant ? (uint64_t)constant << 32 : (uint64_t)constant;
    }
    uint32_t single = draw(inputs, flavour, random);
    bool is_rough = flavour != FLOAT_EDGE && single & 0xfffff;
    return float_bits(AS_F64, float_value(AS_F32, single)) |
           (is_rough ? other >> (64 - EXTRA_BITS) : 0);
}

static uint64_t draw_long(const Inputs *inputs, Flavour flavour, uint64_t random)
{
    uint64_t other = scramble(random, 1);
    uint32_t low = draw(inputs, flavour, random);
    switch (flavour == MIXED ? other % PURE_FLAVOURS : flavour) {
    case TINY:
    case SMALL:
    case MEDIUM:
    case NEGATIVE: return (int32_t)low;
    case SCALED: return (int64_t)other >> random % 64;
    case CONSTANT: return draw_constant(inputs, random);
    default: return join_dwords(low, draw(inputs, flavour, other));
    }
}

static uint32_t draw_halves(const Inputs *inputs, Flavour flavour, uint64_t random)
{
    uint32_t low = draw(inputs, flavour, random), high = draw(inputs, flavour, scramble(random, 1));
    if (flavour == BITS || flavour == CONSTANT)
        return low;
    return float_bits(AS_F16, float_value(AS_F32, low)) |
           float_bits(AS_F16, float_value(AS_F32, high)) << 16;
}

static uint32_t work_item_ids(const Inputs *inputs, uint32_t shifts, unsigned lane)
{
    uint32_t ids = 0, rest = inputs->first_work_item + lane;
    for (unsigned i = 0; i < 3; rest /= inputs->group_size[i++], shifts >>= 8)
        if (shifts & 0xff)
            ids |= rest % inputs->group_size[i] << ((shifts & 0xff) - 1) % 32;
    return ids;
}

/* Now and then a buffer straddles a multiple of 2^32, which a lost carry would show. */
static uint32_t pointer_low(const Inputs *inputs, unsigned lane)
{
    enum { NEAR_CARRY = -64 };
    return (inputs->seed % 4 == 3 ? NEAR_CARRY : 0) +
           (inputs->seed % 3 == 2 ? lane * LANE_BUFFER_GAP : 0);
}

static uint32_t port_value(const Inputs *inputs, const InputRegister *port, uint64_t address)
{
    unsigned lane = inputs->uniform ? 0 : address_lane(address);
    bool is_high = port->content == CONTENT_DOUBLE_HIGH || port->content == CONTENT_LONG_HIGH;
    uint64_t key = address_in_lane(address_region(address), lane, address - is_high * DWORD_BYTES);
    uint64_t random = scramble(inputs->seed, key);
    uint8_t roll = inputs->rolls[port->argument % ARGUMENT_GROUPS];
    switch (port->content) {
    case CONTENT_FIXED: return port->value;
    case CONTENT_ANY: return draw(inputs, any_flavours[roll], random);
    case CONTENT_INTEGER: return draw(inputs, integer_flavours[roll], random);
    case CONTENT_LONG_LOW:
    case CONTENT_LONG_HIGH:
        return draw_long(inputs, integer_flavours[roll], random) >> 32 * is_high;
    case CONTENT_FLOAT: return draw(inputs, float_flavours[roll], random);
    case CONTENT_HALVES: return draw_halves(inputs, float_flavours[roll], random);
    case CONTENT_DOUBLE_LOW:
    case CONTENT_DOUBLE_HIGH:
        return draw_double(inputs, float_flavours[roll], random) >> 32 * is_high;
    case CONTENT_POINTER_LOW: return pointer_low(inputs, lane);
    case CONTENT_POINTER_HIGH: return (port->argument % MOST_BUFFERS + 1) << (BUFFER_SHIFT - 32);
    case CONTENT_LOCAL_POINTER: return (port->argument + 1) * LOCAL_BUFFER_GAP;
    case CONTENT_PRIVATE_POINTER: return (port->argument % 24 + 4) * PRIVATE_BUFFER_GAP;
    case CONTENT_GROUP_ID: return inputs->seed % 3 == 1 ? random % GROUPS_IN_GRID : 0;
    case CONTENT_WORK_ITEM: return work_item_ids(inputs, port->value, address_lane(address));
    default: return scramble(inputs->seed, address);
    }
}

/* The hidden arguments of code object version 5. */
static uint32_t implicit_argument(const Inputs *inputs, uint64_t offset)
{
    enum {
        COUNTS_END = 12,
        SIZE_XY = 12,
        SIZE_Z = 16,
        DIMENSIONS = 64,
        PRIVATE = 192,
        LOCAL = 196
    };
    switch (offset) {
    case SIZE_XY: return inputs->group_size[0] | inputs->group_size[1] << 16;
    case SIZE_Z: return inputs->group_size[2];
    case DIMENSIONS: return 3;
    case PRIVATE: return address_in(REGION_PRIVATE, 0) >> 32;
    case LOCAL: return address_in(REGION_LOCAL, 0) >> 32;
    default: return offset < COUNTS_END ? GROUPS_IN_GRID : 0;
    }
}

static uint32_t dispatch_packet(const Inputs *inputs, uint64_t offset)
{
    enum { SIZE_XY = 4, SIZE_Z = 8, GRID = 12, GRID_END = 24 };
    if (offset == SIZE_XY || offset == SIZE_Z)
        return implicit_argument(inputs, offset + 8);
    bool in_grid = offset >= GRID && offset < GRID_END;
    return in_grid ? GROUPS_IN_GRID * inputs->group_size[(offset - GRID) / DWORD_BYTES] : 0;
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

static const InputRegister *port_at(const Interface *interface, uint64_t address)
{
    const GArray *ports = interface->kernarg;
    uint64_t index = address_offset(address) / DWORD_BYTES;
    switch (address_region(address)) {
    case REGION_REGISTERS:
        return &interface->registers[(uint32_t)address / DWORD_BYTES % DWORD_COUNT];
    case REGION_KERNARG: break;
    case REGION_PRIVATE:
        ports = interface->stack;
        index = ((uint32_t)address - interface->stack_start) / DWORD_BYTES;
        break;
    default: return NULL;
    }
    const InputRegister *port =
        index < ports->len ? &g_array_index(ports, InputRegister, index) : NULL;
    return port && port->content != CONTENT_UNDEFINED ? port : NULL;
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
    const Flavour *flavours = group == GROUP_IMAGES ? float_flavours : any_flavours;
    return draw(inputs, flavours[inputs->rolls[group]], scramble(inputs->seed, address));
}

uint32_t inputs_word(const Inputs *inputs, uint64_t address)
{
    const Interface *interface = inputs->interface;
    const Patch *patch = patch_at(inputs, address);
    if (patch)
        return patch->value;
    const InputRegister *port = port_at(interface, address);
    if (port)
        return port_value(inputs, port, address);
    uint64_t offset = address_offset(address),
             explicit_bytes = interface->kernarg->len * DWORD_BYTES;
    switch (address_region(address)) {
    case REGION_KERNARG:
        if (!interface->argument_count || offset < explicit_bytes)
            break;
        return implicit_argument(inputs, offset - explicit_bytes);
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
    const InputRegister *port = port_at(inputs->interface, address);
    Region region = address_region(address);
    if (port)
        return port->content >= CONTENT_ANY && port->content <= CONTENT_DOUBLE_HIGH;
    return region == REGION_ORDINARY || region >= REGION_RESULTS;
}
