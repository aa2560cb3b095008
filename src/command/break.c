#include "command/break.h"

#include "command/groups.h"
#include "text/read.h"

typedef struct Breakpoint {
    unsigned number;
    enum { BREAK_PASS, BREAK_RULE, BREAK_OPCODE, BREAK_REG, BREAK_CONDITION } kind;
    char *text;
} Breakpoint;

typedef struct Breakpoints {
    GArray *list;
    unsigned last_number;
} Breakpoints;

static void clear_breakpoint(void *breakpoint)
{
    g_free(((Breakpoint *)breakpoint)->text);
}

static void clear_breakpoints(void *breakpoints)
{
    g_array_unref(((Breakpoints *)breakpoints)->list);
}

static Breakpoints *breakpoints_of(Session *session)
{
    static const SessionPart part = {.size = sizeof(Breakpoints), .clear = clear_breakpoints};
    Breakpoints *breakpoints = session_part(session, &part);
    if (!breakpoints->list) {
        breakpoints->list = g_array_new(false, false, sizeof(Breakpoint));
        g_array_set_clear_func(breakpoints->list, clear_breakpoint);
    }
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

static bool add_breakpoint(const Call *call, const char *text, GError **error)
{
    Breakpoint breakpoint = {0};
    Reg reg;
    if (g_str_has_prefix(text, "if ")) {
        breakpoint.kind = BREAK_CONDITION;
    } else if (*text == '%' || *text == '$') {
        if (call->fn && !parse_reg(call->fn, text, &reg, error))
            return false;
        breakpoint.kind = BREAK_REG;
    } else if (g_ascii_isupper(*text)) {
        if (!opcode_find(span_of(text)))
            return diag_fail(error, "unknown opcode '%s'", text);
        breakpoint.kind = BREAK_OPCODE;
    } else {
        const Pass *pass = pass_find(&call->session->passes, text, error);
        if (!pass)
            return false;
        text = pass->name;
        breakpoint.kind = g_str_has_prefix(text, "rule:") ? BREAK_RULE : BREAK_PASS;
    }
    Breakpoints *breakpoints = breakpoints_of(call->session);
    breakpoint.number = ++breakpoints->last_number;
    breakpoint.text = g_strdup(text);
    g_array_append_val(breakpoints->list, breakpoint);
    return true;
}

static bool delete_breakpoint(GArray *list, const char *word, GError **error)
{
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

static json_t *run_break(Call *call, GError **error)
{
    GArray *list = breakpoints_of(call->session)->list;
    const char *deleted = call_option(call, "delete");
    if ((deleted && !delete_breakpoint(list, deleted, error)) ||
        (call->count && !add_breakpoint(call, call->words[0], error)))
        return NULL;
    json_t *entries = json_array();
    for (unsigned i = 0; i < list->len; i++) {
        const Breakpoint *breakpoint = &g_array_index(list, Breakpoint, i);
        json_array_append_new(entries, json_pack("{si so}", "number", breakpoint->number, "on",
                                                 result_string(breakpoint->text)));
    }
    return json_pack("{so}", "breakpoints", entries);
}

static void show_break(const json_t *result, GString *out)
{
    size_t index;
    const json_t *entry, *entries = json_object_get(result, "breakpoints");
    json_array_foreach (entries, index, entry)
        g_string_append_printf(out, "%3ld  %s\n", result_number(entry, "number"),
                               result_text(entry, "on"));
    if (!json_array_size(entries))
        g_string_append(out, "There are no breakpoints.\n");
}

const Command break_commands[] = {
    {"break", "[--delete=N] [TEXT]", "Make 'run' and 'continue' stop before a step",
     "TEXT is a pass, to stop before its first step; rule:NAME, before each firing; an opcode or a "
     "register, before each step that touches an instruction which has it; or 'if' and a Lua "
     "expression, which sees the function as the step would leave it and the step's instruction as "
     "mi. Then 'step' takes the step and 'skip' passes it over.\n\n"
     "With no TEXT it lists the breakpoints. --delete takes a number or 'all'.",
     LOGGED, .run = run_break, .show = show_break},
    {0},
};
