#include "ui/tui/find.h"

#include "base/interrupt.h"
#include "text/read/read.h"
#include "ui/tui/immediate.h"

#include <errno.h>

/* Patterns. */

static bool parse_integer(const char *text, int64_t *value)
{
    bool negative = *text == '-';
    text += negative;
    int base = g_str_has_prefix(text, "0b") ? 2 : g_str_has_prefix(text, "0o") ? 8 : 0;
    text += base ? 2 : 0;
    char *end;
    errno = 0;
    uint64_t size = g_ascii_strtoull(text, &end, base);
    *value = negative ? -size : size;
    return g_ascii_isdigit(*text) && !*end && !errno;
}

static bool parse_real(const char *text, double *value)
{
    char *end;
    *value = g_ascii_strtod(text, &end);
    return g_ascii_isdigit(text[*text == '-']) && !*end;
}

void pattern_clear(SearchPattern *pattern)
{
    g_free(pattern->text);
    *pattern = (SearchPattern){0};
}

void pattern_set(SearchPattern *pattern, const Function *fn, const char *text)
{
    SearchPattern made = {.kind = PATTERN_TEXT, .text = g_strdup(text)};
    g_autofree char *lower = g_ascii_strdown(text, -1);
    made.ignores_case = g_str_equal(lower, text);
    if (!fn)
        made.kind = PATTERN_TEXT;
    else if (strchr("%$", *text) && parse_reg(fn, text, &made.reg, NULL))
        made.kind = PATTERN_REG;
    else if (parse_integer(text, &made.value) || (made.is_real = parse_real(text, &made.real)))
        made.kind = PATTERN_VALUE;
    pattern_clear(pattern);
    *pattern = made;
}

const char *pattern_in_text(const SearchPattern *pattern, const char *text)
{
    if (pattern->kind != PATTERN_TEXT || !*pattern->text)
        return NULL;
    return pattern->ignores_case ? strcasestr(text, pattern->text) : strstr(text, pattern->text);
}

bool pattern_matches_operand(const SearchPattern *pattern, const Instr *mi, int index)
{
    const Operand *op = &mi->operands[index];
    if (pattern->kind == PATTERN_REG)
        return operand_is_reg(op) && reg_overlaps(op->reg, pattern->reg);
    if (pattern->kind != PATTERN_VALUE || !operand_is_imm(op))
        return false;
    if (pattern->is_real) {
        const char *type;
        double real = immediate_as_real(mi, index, &type);
        return real == pattern->real || real == (float)pattern->real;
    }
    /* llc writes the same 32 bits now signed and now unsigned. */
    return op->imm == pattern->value ||
           (immediate_fits_dword(op->imm) && immediate_fits_dword(pattern->value) &&
            (uint32_t)op->imm == (uint32_t)pattern->value);
}

/* The operand that matches on a row, or -1. */
static int match_row(const View *view, const SearchPattern *pattern, Row row, GString *scratch)
{
    if (row.kind == ROW_OLD || row.kind == ROW_ERASED)
        return -1;
    if (pattern->kind == PATTERN_TEXT) {
        listing_print(g_string_truncate(scratch, 0), &view->listing, row, PRINT_FOR_PEOPLE, NULL);
        return pattern_in_text(pattern, scratch->str) ? 0 : -1;
    }
    for (int i = 0; row.instr && i < row.instr->count; i++)
        if (pattern_matches_operand(pattern, row.instr, i))
            return i;
    return -1;
}

Found find_pattern(const View *view, const SearchPattern *pattern, bool backwards)
{
    /* It looks inside collapsed blocks too. */
    Listing whole = view->listing;
    g_autoptr(GHashTable) none = whole.collapsed = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    Row row = view->cursor.row;
    while (row.kind && !interrupt_requested()) {
        row = (backwards ? listing_previous : listing_next)(&whole, row);
        if (!row.kind)
            row = (backwards ? listing_last : listing_first)(&whole);
        int operand = match_row(view, pattern, row, scratch);
        if (operand >= 0)
            return (Found){row, operand};
        if (row_equals(row, view->cursor.row))
            break;
    }
    return (Found){0};
}

/* Choosing the nearest of some rows. */

enum { NEAR_ROWS = 1000 };

static bool comes_first(const View *view, Row a, Row b, bool backwards)
{
    return listing_precedes(&view->listing, backwards ? b : a, backwards ? a : b);
}

static void keep_nearer(const View *view, Found *best, Found found, bool backwards)
{
    Row from = view->cursor.row;
    bool ahead = comes_first(view, from, found.row, backwards);
    bool best_ahead = best->row.kind && comes_first(view, from, best->row, backwards);
    if (!best->row.kind ||
        (ahead == best_ahead ? comes_first(view, found.row, best->row, backwards) : ahead))
        *best = found;
}

static Found find_physical(const View *view, Reg reg, bool wants_def, bool backwards, size_t reach)
{
    const Function *fn = view->fn;
    Row row = view->cursor.row;
    for (size_t left = MIN(reach, fn->size + block_count(fn)); left > 0; left--) {
        Point gap = row.kind == ROW_INSTR && backwards ? point_before(row.instr)
                                                       : listing_point(&view->listing, row);
        Instr *mi = !backwards ? gap.before : gap.before ? gap.before->prev : gap.block->last;
        if (!mi && backwards) {
            gap.block = gap.block->prev ? gap.block->prev : fn->last;
            mi = gap.block->last;
        } else if (!mi) {
            gap.block = gap.block->next ? gap.block->next : fn->first;
            mi = gap.block->first;
        }
        row = mi ? row_of_instr(mi) : row_of_label(gap.block);
        if (!mi || !(wants_def ? instr_writes : instr_reads)(mi, reg))
            continue;
        FOR_OPERANDS (op, mi)
            if (operand_is_reg(op) && reg_overlaps(op->reg, reg) && operand_is_def(op) == wants_def)
                return (Found){row, op - mi->operands};
        return (Found){row, 0};
    }
    return (Found){0};
}

Found find_reg_operand(const View *view, Reg reg, bool wants_def, bool backwards, size_t reach)
{
    if (!reg_is_virtual(reg))
        return find_physical(view, reg, wants_def, backwards, reach);
    const VReg *vreg = vreg_of(view->fn, reg);
    Found best = {0};
    FOR_REG_OPERANDS (reg_operand, wants_def ? &vreg->defs : &vreg->uses)
        if (!instr_is_debug(reg_operand->instr))
            keep_nearer(view, &best, (Found){row_of_instr(reg_operand->instr), reg_operand->index},
                        backwards);
    return best;
}

Row find_change(const View *view, bool backwards)
{
    const Listing *listing = &view->listing;
    /* Where changes are many, one is near; where none is near, they are seldom many. */
    Row near = view->cursor.row;
    for (int left = listing->other ? INT_MAX : NEAR_ROWS; left > 0 && near.kind; left--) {
        near = (backwards ? listing_previous : listing_next)(listing, near);
        if (listing_mark(listing, near) != ' ' &&
            !row_equals(listing_resting_row(listing, near), view->cursor.row))
            return near;
    }
    Found best = {0};
    for (unsigned i = 0; listing->touches && i < listing->touches->len; i++) {
        Instr *mi = g_array_index(listing->touches, Touch, i).instr;
        Row row = mi->block ? row_of_instr(mi) : listing_find(listing, mi);
        if (row.kind && listing_mark(listing, (Row){ROW_INSTR, NULL, mi}) != ' ' &&
            !(listing->hides_debug && instr_is_debug(mi)))
            keep_nearer(view, &best, (Found){row, 0}, backwards);
    }
    return best.row;
}
