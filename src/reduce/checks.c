/* Each virtual register becomes a FileCheck variable at its first definition, named after the
 * opcode. The checks of a function with one block leave out its label and stand before its first
 * instruction; those of any other stand before the first block. */
#include "reduce/checks.h"

#include "base/diag.h"

#include <stdlib.h>

typedef struct CheckWriter {
    GString *out;
    GHashTable *variables; /* by the number of a register */
    GHashTable *counts;    /* of the variables that have each stem */
} CheckWriter;

static size_t indent_of(Span line)
{
    return span_trim(line).start - line.start;
}

static bool is_blank(Span line)
{
    return !span_length(span_trim(line));
}

void checks_append_literal(GString *out, Span text)
{
    while (span_length(text))
        if (span_take_prefix(&text, "[["))
            g_string_append(out, "{{\\[\\[}}");
        else if (span_take_prefix(&text, "{{"))
            g_string_append(out, "{{[{][{]}}");
        else
            g_string_append_c(out, *text.start++);
}

static Label stem_of(Span opcode)
{
    static const char *const short_forms[][2] = {
        {"IMPLICIT_DEF", "DEF"},
        {"GLOBAL_VALUE", "GV"},
        {"CONSTANT", "C"},
        {"FCONSTANT", "C"},
        {"MERGE_VALUES", "MV"},
        {"UNMERGE_VALUES", "UV"},
        {"INTRINSIC", "INT"},
        {"INTRINSIC_W_SIDE_EFFECTS", "INT"},
        {"INSERT_VECTOR_ELT", "IVEC"},
        {"EXTRACT_VECTOR_ELT", "EVEC"},
        {"SHUFFLE_VECTOR", "SHUF"},
    };
    span_take_prefix(&opcode, "G_");
    enum { KEPT_OF_PSEUDO = 7 }; /* LLVM's script makes V_MOV_B of V_MOV_B64_PSEUDO */
    if (span_ends(opcode, "_PSEUDO"))
        opcode.end = opcode.start + MIN(span_length(opcode), KEPT_OF_PSEUDO);
    for (size_t i = 0; i < G_N_ELEMENTS(short_forms); i++)
        if (span_is(opcode, short_forms[i][0]))
            opcode = span_of(short_forms[i][1]);
    return label_printf("%.*s%s", SPAN_ARGS(opcode), g_ascii_isdigit(opcode.end[-1]) ? "_" : "");
}

/* LLVM's script names no result of an instruction that has a physical, named or early-clobber one.
 */
static bool are_plain_results(Span results)
{
    for (const char *at = results.start; at < results.end; at++)
        if (*at == '$' || (*at == '%' && !g_ascii_isdigit(at[1])))
            return false;
    return !span_find(results, "early-clobber");
}

/* Empty if the line defines no variable. */
static Span opcode_of(Span line, const char **equals)
{
    *equals = span_find(line, " = ");
    const char *at = *equals && are_plain_results((Span){line.start, *equals}) ? *equals : NULL;
    while (at && at < line.end && !(g_ascii_isupper(*at) && at[-1] == ' '))
        at++;
    Span opcode = {at, at};
    while (at && opcode.end < line.end && (g_ascii_isalnum(*opcode.end) || *opcode.end == '_'))
        opcode.end++;
    return opcode;
}

static const char *new_variable(CheckWriter *writer, unsigned number, Span opcode)
{
    Label stem = stem_of(opcode);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(writer->counts, stem.text));
    g_hash_table_insert(writer->counts, g_strdup(stem.text), GUINT_TO_POINTER(count + 1));
    char *name = count ? g_strdup_printf("%s%u", stem.text, count) : g_strdup(stem.text);
    g_hash_table_insert(writer->variables, GUINT_TO_POINTER(number), name);
    return name;
}

static void append_pattern(CheckWriter *writer, Span line)
{
    const char *equals;
    Span opcode = opcode_of(line, &equals), rest = line;
    for (const char *at = line.start; at + 1 < line.end; at++) {
        if (*at != '%' || !g_ascii_isdigit(at[1]))
            continue;
        char *end;
        unsigned number = strtoul(at + 1, &end, 10);
        const char *name = g_hash_table_lookup(writer->variables, GUINT_TO_POINTER(number));
        bool is_def = span_length(opcode) && at < equals;
        if (!name && !is_def)
            continue;
        checks_append_literal(writer->out, (Span){rest.start, at});
        g_string_append_printf(writer->out, is_def ? "[[%s:%%[0-9]+]]" : "[[%s]]",
                               name ? name : new_variable(writer, number, opcode));
        rest.start = end;
    }
    checks_append_literal(writer->out, rest);
}

/* With no blanks and no numbers of registers, which checks would pass over too. */
static GPtrArray *skeleton_of(Span body)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    while (span_length(body)) {
        Span line = span_take_line(&body);
        GString *text = g_string_new(NULL);
        for (const char *at = line.start; at < line.end; at++)
            if (!g_ascii_isspace(*at) &&
                !(g_ascii_isdigit(*at) && g_str_has_suffix(text->str, "%")))
                g_string_append_c(text, *at);
        g_ptr_array_add(lines, g_string_free(text, false));
    }
    return lines;
}

/* A check matches anywhere in its line, and nothing pins the first and the last. So a pass that
 * only takes away lines at either end, or operands at the end of a line, goes unnoticed. */
static bool could_match(Span checked, Span body)
{
    g_autoptr(GPtrArray) patterns = skeleton_of(checked), lines = skeleton_of(body);
    for (unsigned first = 0; first + patterns->len <= lines->len; first++) {
        unsigned i = 0;
        while (i < patterns->len && strstr(lines->pdata[first + i], patterns->pdata[i]))
            i++;
        if (i == patterns->len)
            return true;
    }
    return false;
}

static void append_checks(GString *out, const char *function, Span lines, int indent, bool is_exact)
{
    g_autoptr(GHashTable) variables = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    CheckWriter writer = {out, variables, counts};
    g_string_append_printf(out, "%*s; CHECK-LABEL: name: ", indent, "");
    checks_append_literal(out, span_of(function));
    size_t margin = indent_of(lines);
    for (bool is_first = true; span_length(lines); is_first = false) {
        Span line = span_take_line(&lines);
        g_string_append_printf(out, "\n%*s; CHECK%s: ", indent, "", is_first ? "" : "-NEXT");
        if (is_blank(line)) {
            g_string_append(out, "{{  $}}");
            continue;
        }
        if (is_exact)
            g_string_append(out, "{{^ *}}");
        else
            g_string_append_printf(out, "%*s", (int)(MAX(indent_of(line), margin) - margin), "");
        append_pattern(&writer, span_trim(line));
        g_string_append(out, is_exact ? "{{$}}" : "");
    }
    if (is_exact)
        g_string_append_printf(out, "\n%*s; CHECK-NEXT: {{^}}...", indent, "");
    g_string_append_c(out, '\n');
}

static bool opens_block(Span line)
{
    line = span_trim(line);
    return is_blank(line) || span_starts(line, "bb.") || span_starts(line, "liveins:") ||
           span_starts(line, "successors:");
}

static bool has_one_block(Span body)
{
    span_take_line(&body);
    return !span_find(body, "\n  bb.");
}

static void append_lines(GString *out, Span lines)
{
    while (span_length(lines)) {
        Span line = span_take_line(&lines);
        span_append(out, is_blank(line) ? span_of("\n") : line);
    }
}

void checks_insert(GString *out, const char *function, Span body, Span result)
{
    result.end = span_trim(result).end;
    Span checked = result, rest = body;
    bool is_single = has_one_block(body) && has_one_block(result);
    if (is_single) {
        span_take_line(&checked);
        for (Span ahead = rest; span_length(ahead) && opens_block(span_take_line(&ahead));)
            rest = ahead;
    }
    bool is_exact = could_match(checked, body) && !span_equals(span_trim(body), span_trim(result));
    append_lines(out, (Span){body.start, rest.start});
    append_checks(out, function, is_exact ? result : checked, is_single ? 4 : 2, is_exact);
    append_lines(out, rest);
}
