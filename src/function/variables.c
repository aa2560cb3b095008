#include "function/variables.h"

#include "function/source_loc.h"
#include "ir/cache.h"
#include "ir/debug_loc.h"
#include "ir/tokens.h"
#include "llvmir/metadata.h"

/* A subscript's load and its address share one location, so the keys tell loads from the rest. */
static char *location_key(Span node, bool loads)
{
    return g_strdup_printf("%d%.*s", loads, SPAN_ARGS(node));
}

typedef struct IrResult {
    char *key;
    const char *variable;
} IrResult;

static void free_result(void *result)
{
    g_free(((IrResult *)result)->key);
    g_free(result);
}

/* "%9 = load <8 x float>, ptr %8, !dbg !60, !tbaa !61" */
static void note_result(GHashTable *results, Span line)
{
    Span name = span_take_balanced(&line, " ");
    const char *attachment = span_find(line, "!dbg ");
    if (!attachment || span_starts(line, " = phi "))
        return;
    Span rest = {attachment + strlen("!dbg "), line.end};
    IrResult *result = g_new0(IrResult, 1);
    result->key = location_key(span_take_balanced(&rest, ", "), span_starts(line, " = load "));
    g_hash_table_insert(results, g_strdup(span_label(name).text), result);
}

/* "<8 x float> %9, !43, !DIExpression(), !56)" */
static void note_record(GHashTable *results, Function *fn, Span arguments)
{
    Span value = span_take_balanced(&arguments, ",");
    span_take_prefix(&arguments, ",");
    Span variable = span_trim(span_take_balanced(&arguments, ","));
    span_take_prefix(&variable, "metadata ");
    const char *sigil = span_length(value) ? memrchr(value.start, '%', span_length(value)) : NULL;
    IrResult *result =
        sigil ? g_hash_table_lookup(results, span_label((Span){sigil, value.end}).text) : NULL;
    if (result && !result->variable && !span_find(arguments, "DW_OP_stack_value"))
        result->variable = source_variable_name(fn, span_label(variable).text);
}

typedef struct IrVariables {
    GHashTable *by_location; /* location_key -> a name, or NULL */
    GHashTable *recorded;    /* the names that any record gives to a result */
} IrVariables;

static void free_variables(void *value)
{
    IrVariables *variables = value;
    g_hash_table_unref(variables->by_location);
    g_hash_table_unref(variables->recorded);
    g_free(variables);
}

/* A location gets a variable only if all the IR instructions that share it compute that one. */
static void *read_records(Function *fn)
{
    g_autoptr(GHashTable) results =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_result);
    for (Span rest = ir_function_body(ir_module_of(fn), ir_function_of(fn)); span_length(rest);) {
        Span line = span_trim(span_take_line(&rest));
        span_take_prefix(&line, "tail ");
        if (span_starts(line, "%"))
            note_result(results, line);
        else if (span_take_prefix(&line, "#dbg_value(") ||
                 span_take_prefix(&line, "call void @llvm.dbg.value("))
            note_record(results, fn, line);
    }
    IrVariables *variables = g_new(IrVariables, 1);
    *variables = (IrVariables){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               g_hash_table_new(NULL, NULL)};
    GHashTableIter each;
    g_hash_table_iter_init(&each, results);
    for (void *value, *known; g_hash_table_iter_next(&each, NULL, &value);) {
        const IrResult *result = value;
        char *name = (char *)result->variable;
        bool agrees =
            !g_hash_table_lookup_extended(variables->by_location, result->key, NULL, &known) ||
            known == name;
        g_hash_table_insert(variables->by_location, g_strdup(result->key), agrees ? name : NULL);
        g_hash_table_add(variables->recorded, name);
    }
    return variables;
}

static const IrVariables *variables_of(Function *fn)
{
    static const CacheKind kind = {read_records, free_variables, cache_always_holds};
    return cache_get(fn, &kind);
}

const char *variable_by_ir(Function *fn, const Instr *mi)
{
    if (!source_loc_of(fn, mi))
        return NULL;
    g_autofree char *key = location_key(debug_loc_node(mi), instr_is(mi, IS_LOADS));
    return g_hash_table_lookup(variables_of(fn)->by_location, key);
}

/* "%row = load volatile <8 x float>, ptr addrspace(1) %p, align 32" */
static void *read_loads(Function *fn)
{
    GHashTable *loads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (Span rest = ir_function_body(ir_module_of(fn), ir_function_of(fn)); span_length(rest);) {
        Span line = span_trim(span_take_line(&rest)), name = span_take_balanced(&line, " ");
        if (!span_take_prefix(&name, "%") || !span_take_prefix(&line, " = load "))
            continue;
        span_take_balanced(&line, ",");
        span_take_prefix(&line, ",");
        Span address = span_take_balanced(&line, ",");
        const char *sigil = span_find(address, " %");
        if (!sigil)
            continue;
        char *pointer = ir_decode_name((Span){sigil + strlen(" %"), address.end});
        g_hash_table_insert(loads, pointer,
                            g_hash_table_contains(loads, pointer) ? NULL : ir_decode_name(name));
    }
    return loads;
}

const char *variable_loaded_from(Function *fn, Span pointer)
{
    static const CacheKind kind = {read_loads, (GDestroyNotify)g_hash_table_unref,
                                   cache_always_holds};
    return g_hash_table_lookup(cache_get(fn, &kind), span_label(pointer).text);
}

/* The source is taken to be of the C family. */

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_';
}

/* The `=` of `=`, `+=` and their kin, in the statement that holds `at`; or NULL. The line's NUL or
 * newline makes it safe to look one byte ahead. */
static const char *find_assignment(Span line, const char *at)
{
    const char *found = NULL;
    int depth = 0;
    for (const char *next = line.start; next < line.end && (next < at || !found); next++) {
        depth += (*next == '(' || *next == '[') - (*next == ')' || *next == ']');
        bool ends = strchr(";{}", *next) || (*next == ',' && depth <= 0);
        if (ends && next >= at)
            break;
        if (ends)
            found = NULL;
        else if (*next == '=' && next[1] != '=' && next > line.start && !strchr("=!<>", next[-1]))
            found = next;
    }
    return found;
}

/* "tile" from `tile[i].x +=`. */
static Span assigned_name(Span line, const char *equals)
{
    const char *end = equals;
    while (end > line.start && strchr(" \t+-*/%&|^", end[-1]))
        end--;
    for (;;) {
        for (int depth = 0; end > line.start && (depth || end[-1] == ']'); end--)
            depth += (end[-1] == ']') - (end[-1] == '[');
        const char *start = end;
        while (start > line.start && is_word_byte(start[-1]))
            start--;
        if (start == line.start || start[-1] != '.')
            return (Span){start, end};
        end = start - 1;
    }
}

/* What is between square brackets is an index, and so is the arithmetic at the subscript itself. */
static bool is_address(Span line, const char *at, bool loads)
{
    int depth = 0;
    for (const char *next = line.start; next < at; next++)
        depth += (*next == '[') - (*next == ']');
    while (at < line.end && is_word_byte(*at))
        at++;
    return depth > 0 || (at < line.end && *at == '[' && !loads);
}

/* Parameters are left out: to assign through one is to store to memory. */
static const char *find_local(Function *fn, const SourceLoc *loc, Span name)
{
    IrModule *ir = ir_module_of(fn);
    Span locals = metadata_elements(ir, metadata_field(ir, loc->subprogram, "retainedNodes"));
    for (; span_length(locals); span_take_prefix(&locals, ",")) {
        Span node = span_take_balanced(&locals, ",");
        const char *local = source_variable_name(fn, span_label(node).text);
        if (local && span_is(name, local) && !span_length(metadata_field(ir, node, "arg")))
            return local;
    }
    return NULL;
}

static const char *assigned_variable(Function *fn, const SourceLoc *loc, bool loads)
{
    for (; loc; loc = loc->inlined_at) {
        Span line = source_loc_line(fn, loc);
        if (!loc->column || loc->column > span_length(line))
            continue;
        const char *at = line.start + loc->column - 1, *equals = find_assignment(line, at);
        if (is_address(line, at, loads))
            return NULL;
        const char *local = equals ? find_local(fn, loc, assigned_name(line, equals)) : NULL;
        /* If the IR tracks the variable, then whatever it has not named is something else. */
        if (local)
            return g_hash_table_contains(variables_of(fn)->recorded, local) ? NULL : local;
    }
    return NULL;
}

static void *make_answers(Function *fn G_GNUC_UNUSED)
{
    return g_hash_table_new(NULL, NULL);
}

const char *variable_by_source(Function *fn, const Instr *mi)
{
    static const CacheKind kind = {make_answers, (GDestroyNotify)g_hash_table_unref,
                                   cache_always_holds};
    const SourceLoc *loc = source_loc_of(fn, mi);
    if (!loc)
        return NULL;
    bool loads = instr_is(mi, IS_LOADS);
    GHashTable *answers = cache_get(fn, &kind);
    void *key = (char *)loc + loads, *name;
    if (!g_hash_table_lookup_extended(answers, key, NULL, &name))
        g_hash_table_insert(answers, key, name = (char *)assigned_variable(fn, loc, loads));
    return name;
}
