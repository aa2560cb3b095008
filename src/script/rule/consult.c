#include "script/rule/consult.h"

#include "script/bind/bind.h"
#include "text/print.h"

/* Where things are on Lua's stack during a consultation. */
enum { SLOT_CAPTURES = 2, SLOT_NEW_REGS };

typedef struct Consultation {
    const Definition *rule;
    const RuleMatch *match;
    GString *out;
    Label *refusal;
    bool agreed;
} Consultation;

static void push_captures(lua_State *lua, const RuleMatch *match)
{
    const RulePattern *pattern = match->pattern;
    lua_createtable(lua, pattern->line_count, pattern->capture_count + 2);
    lua_createtable(lua, pattern->line_count, 0);
    for (int line = 0; line < pattern->line_count; line++) {
        if (match->instrs[line])
            push_instr(lua, match->fn, match->instrs[line]);
        else
            lua_pushboolean(lua, false);
        lua_rawseti(lua, -3, line + 1);
        lua_pushstring(lua, opcode_name(match->opcodes[line]));
        lua_rawseti(lua, -2, line + 1);
    }
    lua_rawgeti(lua, -1, pattern->line_count);
    lua_setfield(lua, -3, "opcode");
    lua_setfield(lua, -2, "opcodes");

    for (int i = 0; i < pattern->capture_count; i++) {
        const RuleCapture *capture = &match->captures[i];
        Span name = pattern->captures[i];
        lua_pushlstring(lua, name.start + 1, span_length(name) - 1);
        if (*name.start == '#')
            lua_pushinteger(lua, capture->value.imm);
        else
            push_operand_as(lua, match->fn, capture->instr, capture->index, capture->value);
        lua_rawset(lua, -3);
    }
}

static bool take_sign(Span *rest, char sign)
{
    bool found = span_length(*rest) && *rest->start == sign;
    rest->start += found;
    return found;
}

/* A captured register keeps its class, whatever the replacement writes after it. */
static void expand_register(lua_State *lua, const Consultation *consultation, Operand value,
                            Span *rest)
{
    if (take_sign(rest, '.')) {
        Span name = pattern_take_word(rest);
        SubReg part = subreg_parse(name);
        if (!part)
            interpreter_fail(lua, "unknown subregister '%.*s'", SPAN_ARGS(name));
        if (reg_is_physical(value.reg))
            value.reg = phys_subreg(value.reg, part);
        else
            value.subreg = subreg_compose(value.subreg, part);
    }
    if (take_sign(rest, ':'))
        pattern_take_word(rest);
    print_operand(consultation->out, consultation->match->fn, &value);
}

/* The value is on top. */
static void expand_value(lua_State *lua, const Consultation *consultation, Span *rest)
{
    Function *fn = consultation->match->fn;
    int top = lua_gettop(lua);
    if (lua_type(lua, top) == LUA_TSTRING) {
        g_string_append(consultation->out, lua_tostring(lua, top));
        return;
    }
    Operand value = check_operand(lua, top, fn);
    if (operand_is_reg(&value))
        expand_register(lua, consultation, value, rest);
    else
        print_operand(consultation->out, fn, &value);
}

/* A name that is not captured is a new register where it is first defined. Any other is left for
 * the MIR parser: %bb.1, %subreg.sub0, or one of the function's own registers. */
static void expand_new_register(lua_State *lua, const Consultation *consultation, Span whole,
                                bool is_def)
{
    const char *key = lua_pushlstring(lua, whole.start, span_length(whole));
    if (lua_getfield(lua, SLOT_NEW_REGS, key) == LUA_TNIL && is_def && !g_ascii_isdigit(key[1])) {
        Function *fn = consultation->match->fn;
        lua_pushstring(lua, reg_label(fn, edit_new_vreg(fn, NO_CLASS)).text);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, SLOT_NEW_REGS, key);
    }
    g_string_append(consultation->out, lua_isnil(lua, -1) ? key : lua_tostring(lua, -1));
}

static void expand_line(lua_State *lua, const Consultation *consultation, Span rest)
{
    const char *equals = span_find(rest, "="), *memory = span_find(rest, "::");
    int top = lua_gettop(lua);
    while (span_length(rest)) {
        const char *sigil = rest.start++;
        bool is_reference = *sigil && strchr("%#?", *sigil) && (!memory || sigil < memory);
        Span name = is_reference ? pattern_take_word(&rest) : (Span){0};
        if (!span_length(name)) {
            g_string_append_c(consultation->out, *sigil);
            continue;
        }
        lua_pushlstring(lua, name.start, span_length(name));
        if (lua_rawget(lua, SLOT_CAPTURES) != LUA_TNIL)
            expand_value(lua, consultation, &rest);
        else if (*sigil == '%')
            expand_new_register(lua, consultation, (Span){sigil, name.end},
                                equals && sigil < equals);
        else
            interpreter_fail(lua, "nothing is captured as %c%.*s", *sigil, SPAN_ARGS(name));
        lua_settop(lua, top);
    }
    g_string_append_c(consultation->out, '\n');
}

static void expand_text(lua_State *lua, const Consultation *consultation, int index)
{
    if (lua_type(lua, index) != LUA_TSTRING)
        interpreter_fail(lua, "a replacement is MIR text, not a %s", luaL_typename(lua, index));
    Span rest = span_of(lua_tostring(lua, index));
    while (span_length(rest))
        expand_line(lua, consultation, span_trim(span_take_line(&rest)));
}

/* Leaves the field's value on top, or its result if it is a function. A result of nil or false is
 * a refusal, which a second result may explain. */
static bool evaluate(lua_State *lua, const Consultation *consultation, const char *key)
{
    if (definition_push_field(lua, consultation->rule, key) != LUA_TFUNCTION)
        return true;
    lua_pushvalue(lua, SLOT_CAPTURES);
    lua_call(lua, 1, 2);
    if (lua_toboolean(lua, -2)) {
        lua_pop(lua, 1);
        return true;
    }
    *consultation->refusal = lua_isstring(lua, -1) ? label_printf("%s", lua_tostring(lua, -1))
                                                   : label_printf("its `%s` declined", key);
    return false;
}

static int consult(lua_State *lua)
{
    Consultation *consultation = lua_touserdata(lua, 1);
    push_captures(lua, consultation->match);
    lua_newtable(lua);
    if (!evaluate(lua, consultation, "where") || !evaluate(lua, consultation, "replace"))
        return 0;
    int replacement = lua_gettop(lua);
    if (lua_istable(lua, replacement)) {
        for (int i = 1; lua_rawgeti(lua, replacement, i) != LUA_TNIL; i++, lua_pop(lua, 1))
            expand_text(lua, consultation, replacement + 1);
    } else {
        expand_text(lua, consultation, replacement);
    }
    consultation->agreed = true;
    return 0;
}

bool consult_rule(const Definition *rule, const RuleMatch *match, GString *replacement,
                  Label *refusal, GError **error)
{
    Consultation consultation = {rule, match, replacement, refusal, false};
    Scope scope = {.who = "a rule", .fn = match->fn};
    return interpreter_call(rule->script, scope, consult, &consultation, error) &&
           consultation.agreed;
}
