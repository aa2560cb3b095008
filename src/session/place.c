#include "session/place.h"

#include "base/limits.h"
#include "function/source_loc.h"
#include "llc/timeline.h"
#include "text/read/read.h"

static bool parse_decimal(const char *word, unsigned limit, guint64 *number, GError **error)
{
    return g_ascii_string_to_unsigned(word, 10, 0, limit, number, NULL) ||
           diag_fail(error, "'%s' is not a number up to %u", word, limit);
}

static bool starts_with_block(const char *word)
{
    return g_str_has_prefix(word + (*word == '%'), "bb.");
}

bool place_names_block(const char *word)
{
    return word && starts_with_block(word) && !strchr(word, ':');
}

Block *place_find_block(const Function *fn, const char *word, GError **error)
{
    if (!place_names_block(word))
        return diag_fail(error, "'%s' is not a block; write one as bb.2", word), NULL;
    const char *name = strchr(word, '.') + 1;
    g_autofree char *digits = g_strndup(name, strcspn(name, "."));
    guint64 number;
    if (!parse_decimal(digits, LIMIT_NUMBER, &number, error))
        return NULL;
    Block *block = function_find_block(fn, number);
    if (!block)
        diag_fail(error, "%s has no block %s", fn->name, word);
    return block;
}

static Instr *find_in_block(const Function *fn, const char *word, GError **error)
{
    g_auto(GStrv) halves = g_strsplit(word, ":", 2);
    const Block *block = place_find_block(fn, halves[0], error);
    guint64 wanted = 0, index = 0;
    if (!block || (halves[1] && !parse_decimal(halves[1], UINT_MAX, &wanted, error)))
        return NULL;
    FOR_INSTRS (mi, block)
        if (index++ == wanted)
            return mi;
    if (index == 0)
        return diag_fail(error, "%s is empty", halves[0]), NULL;
    return diag_fail(error, "%s ends at %s:%u", halves[0], halves[0], (unsigned)index - 1), NULL;
}

static Instr *find_definition(const Function *fn, const char *word, GError **error)
{
    Reg reg;
    if (!parse_reg(fn, word, &reg, error))
        return NULL;
    Instr *sole = reg_is_virtual(reg) ? vreg_sole_def(fn, reg) : NULL;
    if (sole)
        return sole;
    FOR_ALL_INSTRS (mi, fn)
        FOR_OPERANDS (op, mi)
            if (operand_is_def(op) && reg_overlaps(op->reg, reg))
                return mi;
    return diag_fail(error, "no instruction of %s defines %s", fn->name, word), NULL;
}

static Instr *find_line(const Call *call, const char *word, GError **error)
{
    const Function *fn = call->fn;
    guint64 line;
    if (!parse_decimal(word, UINT_MAX, &line, error))
        return NULL;
    /* Keys name the cursor's line, and must not walk the function. */
    Instr *mi = call->session->fn == fn ? call->session->cursor : NULL;
    if (!mi || !mi->block || mi->line != line)
        mi = function_find_line(fn, line);
    if (mi)
        return mi;
    FOR_BLOCKS (block, fn)
        if (block->line == line && block->first)
            return block->first;
    return diag_fail(error, "%s has no instruction on line %s", fn->name, word), NULL;
}

static Instr *find_source_line(Function *fn, const char *word, const char *colon, GError **error)
{
    g_autofree char *file = g_strndup(word, colon - word);
    guint64 line;
    if (!parse_decimal(colon + 1, UINT_MAX, &line, error))
        return NULL;
    Instr *mi = source_loc_find(fn, file, line);
    if (!mi)
        diag_fail(error, "no instruction of %s comes from %s; source lines need -g", fn->name,
                  word);
    return mi;
}

Instr *place_find(const Call *call, const char *word, GError **error)
{
    if (!word || g_str_equal(word, ".")) {
        Instr *cursor = session_cursor(call->session);
        if (!cursor)
            diag_fail(error, "%s has no instructions", call->fn->name);
        return cursor;
    }
    if (starts_with_block(word))
        return find_in_block(call->fn, word, error);
    if (*word == '%' || *word == '$')
        return find_definition(call->fn, word, error);
    if (strchr(word, ':'))
        return find_source_line(call->fn, word, strrchr(word, ':'), error);
    if (g_ascii_isdigit(word[*word == '#']))
        return find_line(call, word + (*word == '#'), error);
    diag_fail(error,
              "'%s' is not a place; give a line number, bb.2:5, a register, FILE:LINE, or '.'",
              word);
    return NULL;
}

bool place_find_point(const Call *call, const char *word, bool below, Point *point, GError **error)
{
    if (place_names_block(word)) {
        Block *block = place_find_block(call->fn, word, error);
        if (block)
            *point = (Point){block, below ? NULL : block->first};
        return block;
    }
    Instr *mi = place_find(call, word, error);
    if (mi)
        *point = below ? point_after(mi) : point_before(mi);
    return mi;
}

static bool is_made_by(const Revision *revision, const char *pass)
{
    const char *colon = strchr(revision->pass, ':');
    return g_str_equal(revision->pass, pass) || (colon && g_str_equal(colon + 1, pass));
}

static Revision *find_made_by(const Function *fn, const char *pass)
{
    for (unsigned i = history_count(fn); *pass && i-- > 0;)
        if (is_made_by(history_revision(fn, i), pass))
            return history_revision(fn, i);
    return NULL;
}

static Revision *find_numbered(const Function *fn, const char *word, GError **error)
{
    uint64_t number;
    if (!call_number(word, UINT_MAX, &number, error))
        return NULL;
    if (number >= history_count(fn))
        diag_fail(error, "there is no state %s; the last is %u", word, history_count(fn) - 1);
    return history_revision(fn, number);
}

Revision *place_find_state(const Function *fn, const char *word, GError **error)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "^"));
    size_t steps_back = strlen(word) - strlen(name);
    Revision *state;
    if (!*name || g_str_equal(name, ".")) {
        state = history_current(fn);
    } else if (g_ascii_isdigit(*name)) {
        state = find_numbered(fn, name, error);
    } else if (!(state = find_made_by(fn, name))) {
        /* One of LLVM's passes that changed nothing has the same state before and after. */
        if (!(state = timeline_state_after(fn, name)))
            diag_fail(error, "no state of %s was made by '%s'; see 'history'", fn->name, name);
        steps_back -= steps_back > 0;
    }
    for (; state && steps_back; steps_back--)
        if (!(state = state->parent))
            diag_fail(error, "'%s' lies before the first state", word);
    return state;
}
