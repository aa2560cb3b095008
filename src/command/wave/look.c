/* Looking at a run: a register across the lanes, memory, and who wrote what. */
#include "command/analysis.h"
#include "command/wave/run.h"
#include "session/place.h"

#include <math.h>

enum { MOST_ELEMENTS = 1 << 20, USUAL_ELEMENTS = 16, PER_ROW = 8 };

/* Up to eight bytes of one lane. */
typedef struct Number {
    uint64_t bits;
    bool undefined;
} Number;

static void add_byte(Number *number, unsigned index, Word word, unsigned byte)
{
    number->bits |= (uint64_t)(word.value >> 8 * byte & 0xff) << 8 * index;
    number->undefined |= (word.undefined >> 8 * byte & 0xff) != 0;
}

/* False if it is undefined, since null would leave a hole in a Lua list. JSON has no NaN. */
static json_t *number_result(Number number, const NumberType *type)
{
    unsigned spare = (64 - 8 * type->bytes) % 64;
    if (number.undefined)
        return json_false();
    if (!type->format)
        return json_integer(type->is_signed ? (int64_t)(number.bits << spare) >> spare
                                            : (int64_t)number.bits);
    double value = float_value(type->format, number.bits);
    return isfinite(value) ? json_real(value)
                           : json_string(isnan(value) ? "nan"
                                         : value < 0  ? "-inf"
                                                      : "inf");
}

static Label number_label(const json_t *value, const char *type)
{
    json_int_t integer = json_integer_value(value);
    if (json_is_false(value))
        return label_printf("undef");
    if (json_is_string(value))
        return label_printf("%s", json_string_value(value));
    if (json_is_real(value))
        return label_printf("%.*g", strcmp(type, "f64") == 0 ? 17 : 9, json_real_value(value));
    if (*type == 'h')
        return label_printf("%0*llx", strcmp(type, "hex") == 0 ? 8 : 16, integer);
    return *type == 'u' ? label_printf("%llu", integer) : label_printf("%lld", integer);
}

static const NumberType *chosen_type(const Call *call, GError **error)
{
    return number_type(call_option(call, "as") ? call_option(call, "as") : "hex", error);
}

static bool find_ref(WaveRun *run, const char *word, Ref *ref, GError **error)
{
    const Program *program = run->machine->frame->program;
    Operand operand;
    Revision *present = version_visit(run->version);
    bool found = analysis_find_register(program->fn, word, &operand, error);
    history_visit(run->version->fn, present);
    if (!found)
        return false;
    *ref = program_ref(program, operand.reg, operand.subreg);
    return ref->kind || diag_fail(error, "%s never uses %s", program->fn->name, word);
}

static unsigned ref_bytes(const Ref *ref)
{
    return ref->bytes ? ref->bytes : ref->dwords * DWORD_BYTES;
}

static json_t *element_values(WaveRun *run, const Ref *ref, unsigned first_byte,
                              const NumberType *type, unsigned lanes)
{
    json_t *values = json_array();
    for (unsigned lane = 0; lane < lanes; lane++) {
        Number number = {0};
        for (unsigned i = 0; i < type->bytes; i++) {
            Lanes room;
            const Lanes *dword =
                machine_read(run->machine, ref, (first_byte + i) / DWORD_BYTES, &room);
            add_byte(&number, i, lanes_get(dword, lane), (first_byte + i) % DWORD_BYTES);
        }
        json_array_append_new(values, number_result(number, type));
    }
    return values;
}

static json_t *spills_in(WaveRun *run, const Ref *ref)
{
    json_t *spills = json_array();
    for (unsigned lane = 0; ref->kind == REF_VECTOR && lane < LANES; lane++) {
        const Write *writes = run_writes(run, ref, 0);
        Reg reg = run_spilled(writes, lane);
        if (reg)
            json_array_append_new(
                spills,
                json_pack(
                    "{si so}", "lane", lane, "register",
                    result_string(reg_label(trace_spill(writes, lane)->program->fn, reg).text)));
    }
    return spills;
}

json_t *wave_print(Call *call, WaveRun *run, GError **error)
{
    Ref ref;
    const NumberType *type = chosen_type(call, error);
    if (!type || !find_ref(run, call->words[1], &ref, error))
        return NULL;
    bool scalar = ref.kind != REF_VECTOR;
    json_t *elements = json_array();
    for (unsigned byte = 0; byte < ref_bytes(&ref); byte += type->bytes)
        json_array_append_new(
            elements,
            element_values(run, &ref, byte, type, scalar ? 1 : run->machine->program->wave_size));
    return json_pack("{so ss sb so sO* so so}", "register", result_string(call->words[1]), "as",
                     type->name, "scalar", scalar, "exec",
                     json_sprintf("0x%" G_GINT64_MODIFIER "x", run->machine->exec), "values",
                     json_array_get(elements, 0), "elements", elements, "spills",
                     spills_in(run, &ref));
}

static int widest(const json_t *values, const char *type)
{
    size_t index, width = 0;
    const json_t *value;
    json_array_foreach (values, index, value)
        width = MAX(width, strlen(number_label(value, type).text));
    return width;
}

/* Each row starts with its first index times `scale`. Values that are off are in parentheses. */
static void show_rows(const json_t *values, const char *type, unsigned scale, LaneMask on,
                      GString *out)
{
    int width = widest(values, type);
    size_t index, per_row = width > 11 ? PER_ROW / 2 : PER_ROW;
    const json_t *value;
    json_array_foreach (values, index, value) {
        bool is_on = index >= LANES || on >> index & 1;
        bool ends_row = (index + 1) % per_row == 0 || index + 1 == json_array_size(values);
        if (index % per_row == 0)
            g_string_append_printf(out, "%4zu:", index * scale);
        g_string_append_printf(out, "%c%*s%s%s", is_on ? ' ' : '(', width,
                               number_label(value, type).text,
                               !is_on                         ? ")"
                               : ends_row || on == UINT64_MAX ? ""
                                                              : " ",
                               ends_row ? "\n" : "");
    }
}

void wave_show_register(const json_t *result, GString *out)
{
    const json_t *elements = json_object_get(result, "elements"), *each;
    const char *name = result_text(result, "register"), *type = result_text(result, "as");
    LaneMask exec = g_ascii_strtoull(result_text(result, "exec"), NULL, 0);
    size_t index;
    json_array_foreach (elements, index, each) {
        g_string_append(
            out, json_array_size(elements) > 1 ? label_printf("%s[%zu]", name, index).text : name);
        if (json_is_true(json_object_get(result, "scalar"))) {
            g_string_append_printf(out, " = %s\n",
                                   number_label(json_array_get(each, 0), type).text);
            continue;
        }
        g_string_append(out, ":\n");
        show_rows(each, type, 1, exec | ~low_bits(json_array_size(each)), out);
    }
    json_array_foreach (json_object_get(result, "spills"), index, each)
        g_string_append_printf(out, "Lane %ld keeps %s.\n", result_number(each, "lane"),
                               result_text(each, "register"));
}

static bool chosen_lane(const WaveRun *run, const char *word, unsigned *lane, GError **error)
{
    uint64_t number =
        run->trial ? run->trial->judgement.witness.difference.lane : lanes_first(run->inputs.exec);
    bool valid = call_number(word, run->machine->program->wave_size - 1, &number, error);
    *lane = number;
    return valid;
}

json_t *wave_memory(Call *call, WaveRun *run, GError **error)
{
    const NumberType *type = chosen_type(call, error);
    uint64_t count = USUAL_ELEMENTS, address = 0;
    unsigned lane;
    if (!type || !chosen_lane(run, call_option(call, "lane"), &lane, error) ||
        !call_number(call->words[2], MOST_ELEMENTS, &count, error) ||
        !wave_find_address(&run->inputs, run->version, run->machine, call->words[1], lane, &address,
                           error))
        return NULL;
    json_t *values = json_array();
    for (uint64_t at = address; count--;) {
        Number number = {0};
        for (unsigned i = 0; i < type->bytes; i++, at++)
            add_byte(&number, i, machine_peek(run->machine, at - at % DWORD_BYTES, lane, NULL),
                     at % DWORD_BYTES);
        json_array_append_new(values, number_result(number, type));
    }
    return json_pack("{so so ss si so}", "address",
                     json_sprintf("0x%" G_GINT64_MODIFIER "x", address), "where",
                     result_string(version_address(run->version, address).text), "as", type->name,
                     "size", type->bytes, "values", values);
}

void wave_show_memory(const json_t *result, GString *out)
{
    g_string_append_printf(out, "From %s:\n", result_text(result, "where"));
    show_rows(json_object_get(result, "values"), result_text(result, "as"),
              result_number(result, "size"), UINT64_MAX, out);
}

/* Adds a byte to the list, as more of the last entry if it has the same story. */
static void add_writer(WaveRun *run, json_t *writers, const Write *write, bool undefined,
                       const Write **previous)
{
    json_t *last = json_array_get(writers, json_array_size(writers) - 1);
    long first = result_number(last, "byte") + result_number(last, "bytes");
    bool same_time = write && *previous ? write->time == (*previous)->time : write == *previous;
    *previous = write;
    if (last && same_time && json_is_true(json_object_get(last, "undefined")) == undefined) {
        json_object_set_new(last, "bytes", json_integer(result_number(last, "bytes") + 1));
        return;
    }
    json_array_append_new(
        writers,
        json_pack("{sI si sb so* so*}", "byte", (json_int_t)first, "bytes", 1, "undefined",
                  undefined, "writer",
                  write ? version_instr(run->version, write->program, write->step->mi) : NULL,
                  "time", write ? json_integer(write->time) : NULL));
}

static bool is_register_name(const char *word)
{
    return *word == '$' || (*word == '%' && !g_str_has_prefix(word, "%stack."));
}

json_t *wave_who(Call *call, WaveRun *run, GError **error)
{
    const char *word = call->words[1];
    unsigned lane;
    uint64_t address = 0;
    Ref ref = {.dwords = 1};
    if (!chosen_lane(run, call->words[2] ? call->words[2] : call_option(call, "lane"), &lane,
                     error) ||
        !(is_register_name(word) ? find_ref(run, word, &ref, error)
                                 : wave_find_address(&run->inputs, run->version, run->machine, word,
                                                     lane, &address, error)))
        return NULL;
    json_t *writers = json_array();
    const Write *previous = NULL;
    for (unsigned i = 0; i < ref_bytes(&ref); i++) {
        unsigned byte = (address + i) % DWORD_BYTES;
        const Write *writes;
        Lanes room;
        Word value = ref.kind
                         ? lanes_get(machine_read(run->machine, &ref, i / DWORD_BYTES, &room), lane)
                         : machine_peek(run->machine, address + i - byte, lane, &writes);
        if (ref.kind)
            writes = run_writes(run, &ref, i / DWORD_BYTES);
        bool in_any_lane = !ref.kind && address_region(address) != REGION_PRIVATE;
        add_writer(run, writers,
                   in_any_lane ? writes : trace_writer(writes, lane, 1 << (byte + ref.first_byte)),
                   value.undefined >> 8 * byte & 0xff, &previous);
    }
    return json_pack("{so si sO* so}", "what", result_string(word), "lane", lane, "writer",
                     json_object_get(json_array_get(writers, 0), "writer"), "writers", writers);
}

void wave_show_writers(const json_t *result, GString *out)
{
    const json_t *writers = json_object_get(result, "writers"), *each;
    size_t index;
    json_array_foreach (writers, index, each) {
        const json_t *writer = json_object_get(each, "writer");
        bool undefined = json_is_true(json_object_get(each, "undefined"));
        g_string_append_printf(out, "Lane %ld of %s", result_number(result, "lane"),
                               result_text(result, "what"));
        if (json_array_size(writers) > 1)
            g_string_append_printf(out, ", bytes %ld to %ld,", result_number(each, "byte"),
                                   result_number(each, "byte") + result_number(each, "bytes") - 1);
        if (!writer) {
            g_string_append(out, undefined ? " is undefined: nothing has written it.\n"
                                           : " is as it was at the start.\n");
            continue;
        }
        g_string_append_printf(out, " was %s at step %ld by:\n",
                               undefined ? "left undefined" : "written",
                               result_number(each, "time"));
        version_show_instr(writer, out);
    }
}
