/* Reading the inputs that a user chooses for a wave. */
#include "command/analysis.h"
#include "command/wave/run.h"
#include "wave/run/steps.h"

#include <errno.h>

enum { MOST_VALUES = 1 << 20 };

static const NumberType types[] = {
    {"hex", 4, false, AS_NONE},   {"u8", 1, false, AS_NONE},  {"i8", 1, true, AS_NONE},
    {"u16", 2, false, AS_NONE},   {"i16", 2, true, AS_NONE},  {"u32", 4, false, AS_NONE},
    {"i32", 4, true, AS_NONE},    {"u64", 8, false, AS_NONE}, {"i64", 8, true, AS_NONE},
    {"hex64", 8, false, AS_NONE}, {"f16", 2, true, AS_F16},   {"bf16", 2, true, AS_BF16},
    {"f32", 4, true, AS_F32},     {"f64", 8, true, AS_F64},
};

const NumberType *number_type(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (strcmp(types[i].name, name) == 0)
            return &types[i];
    diag_fail(error, "there is no type '%s'; try hex, i32, u32, f32, or other widths of those",
              name);
    return NULL;
}

static bool read_integer(const char *text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = g_ascii_strtoull(text, &end, strchr(text, 'x') ? 16 : 10);
    return end != text && !*end && !errno;
}

/* A number in hex is always the bits. With no format, one that is not an integer is a float. */
static bool read_number(const char *text, const NumberType *type, uint64_t *bits, GError **error)
{
    char *end;
    bool is_hex = strchr(text, 'x');
    errno = 0;
    *bits = g_ascii_strtoull(text, &end, is_hex ? 16 : 10);
    if (end != text && !*end && (!type->format || is_hex)) {
        unsigned width = 8 * type->bytes;
        bool fits = *text == '-' ? -*bits <= low_bits(width - 1) + 1 : *bits <= low_bits(width);
        return (fits && !errno) || diag_fail(error, "%s does not fit in %u bits", text, width);
    }
    double value = g_ascii_strtod(text, &end);
    *bits = float_bits(type->format ? type->format : format_of_float(type->bytes), value);
    return (end != text && !*end && type->bytes > 1) ||
           diag_fail(error, "'%s' is not a number", text);
}

/* "7", "0..63", or "7*64" for that many sevens. */
static bool read_item(char *item, const NumberType *type, GArray *values, GError **error)
{
    char *star = strchr(item, '*'), *dots = strstr(item, "..");
    uint64_t count = 1, first, last;
    if (star || dots)
        *(star ? star : dots) = '\0';
    if (star ? !read_integer(star + 1, &count)
             : dots && !(read_integer(item, &first) && read_integer(dots + 2, &last)))
        return diag_fail(error, "write a range as 0..63, and a repeat as 7*64");
    bool is_range = dots && !star;
    count = is_range ? last - first + 1 : count;
    if (!count || count > MOST_VALUES - values->len)
        return diag_fail(error, "a setting takes from 1 to %d values", MOST_VALUES);
    for (uint64_t i = 0, bits; i < count; i++) {
        if (!read_number(is_range ? label_printf("%" G_GINT64_FORMAT, (int64_t)(first + i)).text
                                  : item,
                         type, &bits, error))
            return false;
        g_array_append_val(values, bits);
    }
    return true;
}

static GArray *read_values(const char *text, const NumberType *type, GError **error)
{
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(uint64_t));
    g_auto(GStrv) items = g_strsplit(*text ? text : ",", ",", -1);
    for (char **item = items; *item; item++)
        if (!read_item(*item, type, values, error))
            return NULL;
    return g_steal_pointer(&values);
}

/* "arg2", or "arg2.1" for one element of a vector or struct. */
static const ArgumentPlace *find_argument(const Interface *interface, const char *word,
                                          GError **error)
{
    char *end;
    uint64_t argument = g_ascii_strtoull(word + strlen("arg"), &end, 10), element = 0;
    bool well_formed = g_ascii_isdigit(word[strlen("arg")]) &&
                       (!*end || (*end == '.' && read_integer(end + 1, &element)));
    for (unsigned i = 0; well_formed && i < interface->places->len; i++) {
        const ArgumentPlace *place = &g_array_index(interface->places, ArgumentPlace, i);
        if (place->argument == argument && element-- == 0)
            return place;
    }
    if (interface->argument_count)
        diag_fail(error, "there is no %s; the function has arg0 to arg%u", word,
                  interface->argument_count - 1);
    else
        diag_fail(error, "the function has no arguments in its IR; set a register, as in $vgpr0=1");
    return NULL;
}

static uint64_t in_lane(const ArgumentPlace *place, unsigned lane)
{
    return place->per_lane ? address_in_lane(address_region(place->address), lane, place->address)
                           : place->address;
}

static bool follow_argument(const Inputs *inputs, const char *name, unsigned lane,
                            uint64_t *address, GError **error)
{
    const ArgumentPlace *place = find_argument(inputs->interface, name, error);
    if (!place)
        return false;
    if (!place->is_pointer)
        return diag_fail(error, "%s is not a pointer", name);
    uint64_t at = in_lane(place, lane);
    uint32_t low = inputs_word(inputs, at);
    *address = place->bytes == 8   ? join_dwords(low, inputs_word(inputs, at + DWORD_BYTES))
               : place->is_private ? address_in_lane(REGION_PRIVATE, lane, low)
                                   : address_in(REGION_LOCAL, low);
    return true;
}

static bool find_object(const Machine *machine, const char *name, unsigned lane, uint64_t *address,
                        GError **error)
{
    uint64_t id;
    const Program *program = machine->frame->program;
    for (unsigned i = 0; read_integer(name + strlen("%stack."), &id) && i < program->objects->len;
         i++) {
        const StackObject *object = program_object(program, i);
        if (object->fixed || object->id != id)
            continue;
        *address = address_in_lane(REGION_PRIVATE, lane, stack_object_place(machine->frame, i));
        return true;
    }
    return diag_fail(error, "the running function has no %s", name);
}

bool wave_find_address(const Inputs *inputs, const Version *version, const Machine *machine,
                       const char *word, unsigned lane, uint64_t *address, GError **error)
{
    g_autofree char *base = g_strndup(word, strcspn(word, "+"));
    const char *plus = strchr(word, '+'), *name = base + (*base == '*');
    uint64_t offset = 0;
    bool found = true;
    if (plus && !read_integer(plus + 1, &offset))
        return diag_fail(error, "'%s' is not an offset", plus + 1);
    if (g_str_has_prefix(name, "arg"))
        found = follow_argument(inputs, name, lane, address, error);
    else if (g_str_has_prefix(name, "%stack."))
        found = find_object(machine, name, lane, address, error);
    else if (*name == '@')
        *address = library_address(version->library, name + 1);
    else if (strcmp(name, "lds") == 0 || strcmp(name, "private") == 0)
        *address =
            *name == 'l' ? address_in(REGION_LOCAL, 0) : address_in_lane(REGION_PRIVATE, lane, 0);
    else if (!read_integer(name, address))
        found = diag_fail(
            error,
            "'%s' is not an address; write *arg0, *arg0+16, @name, lds+4, %%stack.0 or a number",
            word);
    *address += found ? offset : 0;
    return found;
}

/* So that setting some bytes of a variable's word keeps the rest as its IR says. */
static void take_initial_value(Inputs *inputs, const Version *version, uint64_t address)
{
    uint32_t value;
    address -= address % DWORD_BYTES;
    if (!inputs_is_patched(inputs, address) && library_read(version->library, address, &value))
        inputs_patch(inputs, address, value, DWORD_BYTES);
}

static bool refuse_stack(const char *target, GError **error)
{
    return diag_fail(error, "%s cannot be set, as the stack starts undefined", target);
}

static bool set_memory(Inputs *inputs, const Version *version, char *target, const char *text,
                       GError **error)
{
    char *colon = strchr(target, ':');
    const NumberType *type = number_type(colon ? colon + 1 : "hex", error);
    g_autoptr(GArray) values = type ? read_values(text, type, error) : NULL;
    uint64_t address = 0;
    if (colon)
        *colon = '\0';
    if (!values || !wave_find_address(inputs, version, NULL, target, 0, &address, error))
        return false;
    uint64_t last = address + values->len * type->bytes - 1;
    bool is_private = address_region(address) == REGION_PRIVATE;
    if (is_private && (uint32_t)last >= interface_stack_bottom(inputs->interface) &&
        (uint32_t)address < STACK_END)
        return refuse_stack(target, error);
    take_initial_value(inputs, version, address);
    take_initial_value(inputs, version, last);
    for (unsigned lane = 0; lane < (is_private ? LANES : 1); lane++)
        for (unsigned i = 0; i < values->len; i++)
            inputs_patch(inputs, address + ((uint64_t)lane << 32) + i * type->bytes,
                         g_array_index(values, uint64_t, i), type->bytes);
    return true;
}

/* The values go to the lanes in turn, and start again when they run out. */
static bool set_place(Inputs *inputs, const ArgumentPlace *place, const char *text, GError **error)
{
    NumberType type = {.bytes = place->bytes,
                       .format = place->is_float ? format_of_float(place->bytes) : AS_NONE};
    g_autoptr(GArray) values = read_values(text, &type, error);
    unsigned lanes = place->per_lane ? inputs->interface->wave_size : 1;
    if (values && values->len > 1 && !place->per_lane)
        return diag_fail(error, "all lanes share that input, so it takes one value");
    /* A short integer fills its register, extended as it was typed. */
    bool widens = address_region(place->address) == REGION_REGISTERS &&
                  place->bytes < DWORD_BYTES && !place->is_packed;
    for (unsigned lane = 0; values && lane < lanes; lane++)
        inputs_patch(inputs, in_lane(place, lane),
                     g_array_index(values, uint64_t, lane % values->len),
                     widens ? DWORD_BYTES : place->bytes);
    return values;
}

static bool set_register(Inputs *inputs, const Version *version, const char *name, const char *text,
                         GError **error)
{
    Operand operand;
    if (!analysis_find_register(version->fn, name, &operand, error))
        return false;
    Reg reg = operand.reg;
    if (!reg_is_physical(reg) || phys_parts(reg) > 4 || reg_overlaps(reg, REG_EXEC))
        return diag_fail(
            error, "%s cannot be set; name one or two physical registers, or use --exec", name);
    for (unsigned i = 0; i < phys_dwords(reg); i++) {
        InputRegister *port = &version->interface->registers[phys_first_dword(reg) + i];
        port->content = port->content == CONTENT_UNDEFINED ? CONTENT_ANY : port->content;
    }
    ArgumentPlace place = {.bytes = 2 * phys_parts(reg),
                           .per_lane = phys_bank(reg) != BANK_SGPR,
                           .is_packed = true,
                           .address = address_of_register(0, 0) + 2 * phys_first_part(reg)};
    return set_place(inputs, &place, text, error);
}

bool wave_apply_setting(Inputs *inputs, const Version *version, const char *setting, GError **error)
{
    const char *equals = strchr(setting, '=');
    if (!equals)
        return diag_fail(error, "'%s' sets nothing; write arg1=7, $vgpr0=0..63 or *arg0=1,2,3",
                         setting);
    g_autofree char *target = g_strndup(setting, equals - setting);
    if (strstr(target, "%stack."))
        return refuse_stack(target, error);
    if (*target == '$' || *target == '%')
        return set_register(inputs, version, target, equals + 1, error);
    if (!g_str_has_prefix(target, "arg"))
        return set_memory(inputs, version, target, equals + 1, error);
    const ArgumentPlace *place = find_argument(inputs->interface, target, error);
    return place && set_place(inputs, place, equals + 1, error);
}
