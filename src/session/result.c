#include "session/result.h"

#include "text/print.h"

json_t *result_string(const char *text)
{
    g_autofree char *valid = g_str_is_ascii(text) ? NULL : g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid ? valid : text);
}

json_t *result_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return json_pack("{so}", "text", result_string(text));
}

const char *result_text(const json_t *result, const char *key)
{
    const char *text = json_string_value(json_object_get(result, key));
    return text ? text : "";
}

long result_number(const json_t *result, const char *key)
{
    return json_integer_value(json_object_get(result, key));
}

static json_t *text_of(const Function *fn, const Instr *mi)
{
    g_autofree char *text = instr_text(fn, mi);
    return result_string(text);
}

json_t *result_instr(const Function *fn, const Instr *mi)
{
    return json_pack("{si so* so}", "line", mi->line, "block",
                     mi->block ? json_integer(mi->block->head->number) : NULL, "text",
                     text_of(fn, mi));
}

void result_show_instr(const json_t *instr, GString *out)
{
    g_string_append_printf(out, "%6ld  %s\n", result_number(instr, "line"),
                           result_text(instr, "text"));
}

json_t *result_changes(const Function *fn, const GArray *touches)
{
    enum { MOST_LISTED = 100 };
    json_t *changes = json_array();
    for (unsigned i = 0; i < MIN(touches->len, MOST_LISTED); i++) {
        const Touch *touch = &g_array_index(touches, Touch, i);
        const char *mark = !touch->after.block ? "-" : !touch->before.block ? "+" : "~";
        json_t *change = result_instr(fn, *mark == '-' ? &touch->before : &touch->after);
        json_object_set_new(change, "mark", json_string(mark));
        if (*mark == '~')
            json_object_set_new(change, "before", text_of(fn, &touch->before));
        json_array_append_new(changes, change);
    }
    if (touches->len > MOST_LISTED)
        json_array_append_new(changes, json_pack("{si}", "more", touches->len - MOST_LISTED));
    return changes;
}

static void show_marked(const json_t *change, const char *mark, const char *key, GString *out)
{
    g_string_append_printf(out, "%s%6ld  %s\n", mark, result_number(change, "line"),
                           result_text(change, key));
}

void result_show_changes(const json_t *changes, GString *out)
{
    size_t index;
    const json_t *change;
    json_array_foreach (changes, index, change) {
        const char *mark = result_text(change, "mark");
        if (!*mark) {
            g_string_append_printf(out, "and %ld more; see 'diff'\n",
                                   result_number(change, "more"));
        } else if (*mark == '~' &&
                   !g_str_equal(result_text(change, "before"), result_text(change, "text"))) {
            show_marked(change, "-", "before", out);
            show_marked(change, "+", "text", out);
        } else {
            show_marked(change, mark, "text", out);
        }
    }
}

json_t *result_revision(const Revision *revision)
{
    return json_pack("{si so so so}", "number", revision->number, "pass",
                     result_string(revision->pass), "summary", result_string(revision->summary),
                     "reason", result_string(revision->reason));
}

json_t *result_pressure(Pressure pressure)
{
    return json_pack("[iii]", pressure.sgprs, pressure.vgprs, pressure.agprs);
}

static int append_encoded(const char *text, size_t length, void *out)
{
    g_string_append_len(out, text, length);
    return 0;
}

/* jansson hashes each container to find cycles, which costs more than all of `pressure`. */
void result_encode(const json_t *result, GString *out)
{
    const char *separator = "", *key;
    size_t index;
    json_t *member;
    if (json_is_integer(result)) {
        print_number(out, json_integer_value(result));
    } else if (json_is_array(result)) {
        g_string_append_c(out, '[');
        json_array_foreach (result, index, member)
            result_encode(member, index ? g_string_append(out, ", ") : out);
        g_string_append_c(out, ']');
    } else if (json_is_object(result)) {
        g_string_append_c(out, '{');
        json_object_foreach ((json_t *)result, key, member) {
            json_auto_t *name = json_string_nocheck(key);
            result_encode(name, g_string_append(out, separator));
            result_encode(member, g_string_append(out, ": "));
            separator = ", ";
        }
        g_string_append_c(out, '}');
    } else {
        json_dump_callback(result, append_encoded, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    }
}
