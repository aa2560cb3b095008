#include "session/breakpoints.h"

#include "session/command.h"
#include "session/transaction.h"
#include "text/read/read.h"

typedef struct Breakpoints {
    GArray *list;
    unsigned last_number;
} Breakpoints;

static void clear_breakpoints(void *breakpoints)
{
    g_array_unref(((Breakpoints *)breakpoints)->list);
}

static Breakpoints *breakpoints_of(Session *session)
{
    static const SessionPart part = {.size = sizeof(Breakpoints), .clear = clear_breakpoints};
    Breakpoints *breakpoints = session_part(session, &part);
    if (!breakpoints->list)
        breakpoints->list = g_array_new(false, false, sizeof(Breakpoint));
    return breakpoints;
}

const GArray *break_list(Session *session)
{
    return breakpoints_of(session)->list;
}

typedef struct SavedBreakpoints {
    Breakpoints value, *home;
} SavedBreakpoints;

static void restore_breakpoints(void *data)
{
    SavedBreakpoints *saved = data;
    clear_breakpoints(saved->home);
    *saved->home = (Breakpoints){g_array_ref(saved->value.list), saved->value.last_number};
}

static void free_saved_breakpoints(void *saved)
{
    clear_breakpoints(&((SavedBreakpoints *)saved)->value);
    g_free(saved);
}

static Breakpoints *begin_change(Session *session)
{
    Breakpoints *breakpoints = breakpoints_of(session);
    SavedBreakpoints *saved = g_new(SavedBreakpoints, 1);
    *saved = (SavedBreakpoints){{g_array_copy(breakpoints->list), breakpoints->last_number},
                                breakpoints};
    transaction_save(session, saved, restore_breakpoints, free_saved_breakpoints);
    return breakpoints;
}

static bool concerns(const Instr *mi, Opcode opcode, Reg reg)
{
    FOR_OPERANDS (op, mi)
        if (reg && operand_is_reg(op) && reg_overlaps(op->reg, reg))
            return true;
    return mi->opcode == opcode;
}

static bool rewrite_concerns(Function *fn, Opcode opcode, Reg reg)
{
    g_autoptr(GArray) touches = history_pending_touches(fn);
    for (unsigned i = 0; i < touches->len; i++) {
        const Touch *touch = &g_array_index(touches, Touch, i);
        if (concerns(&touch->before, opcode, reg) || concerns(&touch->after, opcode, reg))
            return true;
    }
    return false;
}

static bool is_met(Session *session, const Breakpoint *breakpoint, PassRun *run, bool is_first,
                   bool *met, GError **error)
{
    const char *text = breakpoint->text;
    Reg reg;
    switch (breakpoint->kind) {
    case BREAK_PASS: *met = is_first && g_str_equal(text, run->pass->name); break;
    case BREAK_RULE: *met = g_str_equal(text, run->credit ? run->credit : run->pass->name); break;
    case BREAK_OPCODE: *met = rewrite_concerns(run->fn, opcode_find(span_of(text)), NO_REG); break;
    case BREAK_REG:
        *met = parse_reg(run->fn, text, &reg, NULL) && rewrite_concerns(run->fn, NO_OPCODE, reg);
        break;
    case BREAK_CONDITION:
        return session->scripting->holds(session, text + strlen("if"), run->fn, run->focus, met,
                                         error);
    }
    return true;
}

bool break_test(Session *session, PassRun *run, bool is_first, unsigned *number, GError **error)
{
    const GArray *list = breakpoints_of(session)->list;
    *number = 0;
    for (unsigned i = 0; i < list->len && !*number; i++) {
        const Breakpoint *breakpoint = &g_array_index(list, Breakpoint, i);
        bool met = false;
        if (!is_met(session, breakpoint, run, is_first, &met, error))
            return false;
        *number = met ? breakpoint->number : 0;
    }
    return true;
}

bool break_add(Session *session, const char *text, GError **error)
{
    Breakpoint breakpoint = {0};
    Reg reg;
    if (g_str_has_prefix(text, "if ")) {
        breakpoint.kind = BREAK_CONDITION;
    } else if (*text == '%' || *text == '$') {
        if (session->fn && !parse_reg(session->fn, text, &reg, error))
            return false;
        breakpoint.kind = BREAK_REG;
    } else if (g_ascii_isupper(*text)) {
        if (!opcode_find(span_of(text)))
            return diag_fail(error, "unknown opcode '%s'", text);
        breakpoint.kind = BREAK_OPCODE;
    } else {
        const Pass *pass = pass_find(&session->passes, text, error);
        if (!pass)
            return false;
        text = pass->name;
        breakpoint.kind = g_str_has_prefix(text, "rule:") ? BREAK_RULE : BREAK_PASS;
    }
    Breakpoints *breakpoints = begin_change(session);
    breakpoint.number = ++breakpoints->last_number;
    breakpoint.text = g_intern_string(text);
    g_array_append_val(breakpoints->list, breakpoint);
    return true;
}

bool break_delete(Session *session, const char *word, GError **error)
{
    GArray *list = begin_change(session)->list;
    uint64_t number;
    if (g_str_equal(word, "all"))
        return g_array_set_size(list, 0);
    if (!call_number(word, UINT_MAX, &number, error))
        return false;
    for (unsigned i = 0; i < list->len; i++)
        if (g_array_index(list, Breakpoint, i).number == number)
            return g_array_remove_index(list, i);
    return diag_fail(error, "there is no breakpoint %s", word);
}
