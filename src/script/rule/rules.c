#include "script/rule/rules.h"

#include "script/build.h"
#include "script/rule/consult.h"
#include "script/rule/safety.h"
#include "script/runaway.h"
#include "text/print.h"

#define FAMILY_PREFIX "rule:"

/* Firing. */

typedef struct Firing {
    PassRun *run;
    const Definition *rule;
    Label refusal; /* of the first match, or empty */
    bool fired;
} Firing;

static void word_step(PassRun *run, const Definition *rule, const RuleRewrite *rewrite)
{
    Function *fn = run->fn;
    Instr *root = rewrite->match->root;
    g_autoptr(GString) lines = g_string_new(NULL);
    for (int line = 0; line < rewrite->count; line++) {
        g_string_append(lines, line ? "; " : " as `");
        print_instr(lines, fn, &rewrite->drafts[line].instr,
                    PRINT_NO_IMPLICIT_STATE | PRINT_NO_TAIL, NULL);
    }
    g_string_append(lines, rewrite->count ? "`" : " away");
    const char *result = rewrite->count > 0
                             ? opcode_name(rewrite->drafts[rewrite->count - 1].instr.opcode)
                             : "nothing";
    pass_word_step(run, label_printf("%s -> %s", opcode_name(root->opcode), result),
                   "Rule %s rewrote %s%s%s%s.", rule->name, opcode_name(root->opcode), lines->str,
                   rule->help ? ": " : "", rule->help ? rule->help : "");
}

static bool build(Firing *firing, const RuleMatch *match, RuleRewrite *rewrite, Label *refusal)
{
    const Definition *rule = firing->rule;
    GError **error = &firing->run->error;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!consult_rule(rule, match, text, refusal, error) ||
        !rewrite_parse(rewrite, match, span_of(text->str), error)) {
        g_prefix_error(error, "%s: rule %s failed on line %u:\n", rule->where, rule->name,
                       match->root->line);
        return false;
    }
    if (!rewrite_changes_nothing(rewrite))
        return rule->unsafe || safety_allows(rewrite, refusal);
    *refusal = label_printf("it would change nothing");
    return false;
}

static bool fire(const RuleMatch *match, void *data)
{
    Firing *firing = data;
    PassRun *run = firing->run;
    EditMark mark = edit_mark(run->fn);
    RuleRewrite rewrite;
    Label refusal = {""};
    if (!build(firing, match, &rewrite, &refusal)) {
        edit_rollback(run->fn, mark);
        if (!*firing->refusal.text)
            firing->refusal = refusal;
        return run->error != NULL;
    }

    const Pass *pass = &firing->rule->pass;
    unsigned first_new = instr_count(run->fn);
    if (run->words_steps)
        word_step(run, firing->rule, &rewrite);
    rewrite_apply(&rewrite);
    run->focus = match->root;
    run->credit = pass->name;
    firing->fired = runaway_count(run, pass->name, match->root, first_new);
    return true;
}

static bool try_rule(PassRun *run, const Definition *rule, Instr *mi)
{
    Firing firing; /* an initializer would clear the whole refusal, for every instruction */
    firing.run = run;
    firing.rule = rule;
    firing.refusal.text[0] = '\0';
    firing.fired = false;
    Label mismatch;
    if (match_search(run->fn, rule->pattern, mi, fire, &firing, run->refusals ? &mismatch : NULL))
        return firing.fired;
    return pass_refuse(run, "rule %s: %s", rule->name,
                       *firing.refusal.text ? firing.refusal.text : mismatch.text);
}

/* The index. */

static void index_rule(GHashTable *index, Opcode opcode, Definition *rule)
{
    GPtrArray *rules = g_hash_table_lookup(index, GUINT_TO_POINTER(opcode));
    if (!rules) {
        rules = g_ptr_array_new();
        g_hash_table_insert(index, GUINT_TO_POINTER(opcode), rules);
    }
    if (!rules->len || rules->pdata[rules->len - 1] != rule)
        g_ptr_array_add(rules, rule);
}

static GHashTable *build_index(const GPtrArray *rules)
{
    GHashTable *index = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < rules->len; i++) {
        Definition *rule = rules->pdata[i];
        const GArray *opcodes = rule->pattern->lines[rule->pattern->line_count - 1].opcodes;
        for (unsigned k = 0; k < opcodes->len; k++) {
            Opcode opcode = g_array_index(opcodes, Opcode, k);
            Opcode commuted = opcode_form(opcode, FORM_COMMUTED);
            index_rule(index, opcode, rule);
            if (commuted && rule->pattern->commutes)
                index_rule(index, commuted, rule);
        }
    }
    return index;
}

void rules_drop_index(Script *script)
{
    g_clear_pointer(&script->rule_index, g_hash_table_unref);
}

/* The passes. */

/* The run may be another pass's. */
static bool visit_with_all(PassRun *run, Instr *mi)
{
    if (!run->set->rules)
        return false;
    Script *script = run->set->rules->data;
    if (!script->rule_index)
        script->rule_index = build_index(definitions_active(script, DEFINED_RULE));
    const GPtrArray *rules = g_hash_table_lookup(script->rule_index, GUINT_TO_POINTER(mi->opcode));
    for (unsigned i = 0; rules && i < rules->len && !run->error; i++) {
        if (try_rule(run, rules->pdata[i], mi))
            return true;
    }
    return false;
}

/* It goes by name, so that a paused run carries on with a rule that has been loaded again. */
static bool visit_with_one(PassRun *run, Instr *mi)
{
    const Definition *first = run->pass->data;
    const Definition *rule = definitions_find(first->script, DEFINED_RULE, first->name);
    if (!rule)
        return diag_fail(&run->error, "the rule '%s' is no longer defined", first->name);
    return try_rule(run, rule, mi);
}

static const Pass *find_pass(const char *full_name, void *data, GError **error)
{
    Script *script = data;
    const char *name = full_name + strlen(FAMILY_PREFIX), *best = NULL;
    const Definition *rule = definitions_find(script, DEFINED_RULE, name);
    if (rule)
        return &rule->pass;
    const GPtrArray *rules = definitions_active(script, DEFINED_RULE);
    if (!rules || !rules->len) {
        diag_fail(error, "no rules are defined; load some with 'source FILE.lua'");
        return NULL;
    }
    if (strcmp(full_name, script->all_rules.name) == 0)
        return &script->all_rules;
    for (unsigned i = 0; i < rules->len; i++)
        diag_consider(&best, name, ((Definition *)rules->pdata[i])->name);
    diag_fail(error, "there is no rule '%s'%s", name, diag_suggestion(best).text);
    return NULL;
}

void rules_install(Script *script)
{
    PassFamily family = {.prefix = FAMILY_PREFIX, .find = find_pass, .data = script};
    g_array_append_val(script->session->passes.families, family);
    script->all_rules = (Pass){
        .name = FAMILY_PREFIX "*",
        .help = "Fire the Lua rules, and fold nothing else",
        .visit = visit_with_all,
        .data = script,
    };
}

/* Defining. */

static void add_pattern_text(lua_State *lua, Definition *rule)
{
    if (lua_type(lua, -1) != LUA_TSTRING)
        interpreter_fail(lua, "a line of 'match' cannot be a %s", luaL_typename(lua, -1));
    Span rest = span_of(lua_tostring(lua, -1));
    GError *error = NULL;
    for (Span line; build_next_line(&rest, &line);) {
        if (!pattern_add_line(rule->pattern, line, &error))
            interpreter_raise(lua, error);
    }
}

static void prepare(lua_State *lua, Definition *rule)
{
    rule->pattern = pattern_new();
    if (definition_push_field(lua, rule, "match") == LUA_TSTRING) {
        add_pattern_text(lua, rule);
    } else {
        for (int i = 1; lua_rawgeti(lua, -1, i) != LUA_TNIL; i++, lua_pop(lua, 1))
            add_pattern_text(lua, rule);
    }
    GError *error = NULL;
    if (!pattern_finish(rule->pattern, &error))
        interpreter_raise(lua, error);

    rule->pattern->commutes =
        definition_push_field(lua, rule, "commute") == LUA_TNIL || lua_toboolean(lua, -1);
    definition_push_field(lua, rule, "unsafe");
    rule->unsafe = lua_toboolean(lua, -1);
    rule->pass = (Pass){
        .name = definition_keep(rule, lua_pushfstring(lua, FAMILY_PREFIX "%s", rule->name)),
        .help = rule->help ? rule->help : "A rule that a script defined",
        .visit = visit_with_one,
        .data = rule,
    };
}

static void set_active(Definition *rule, G_GNUC_UNUSED bool active)
{
    Script *script = rule->script;
    rules_drop_index(script);
    PassSet *set = &script->session->passes;
    set->rules = definitions_active(script, DEFINED_RULE)->len ? &script->all_rules : NULL;
    /* Listed so that `why` asks the rules even where fold-copies declines the function. */
    g_ptr_array_remove(set->passes, &script->all_rules);
    if (set->rules)
        g_ptr_array_add(set->passes, &script->all_rules);
}

const DefinitionKind rule_kind = {
    .name = "rule",
    .fields =
        (const SpecField[]){
            {"match", SPEC_TYPE(STRING) | SPEC_TYPE(TABLE), true},
            {"where", SPEC_TYPE(FUNCTION), false},
            {"replace", SPEC_TYPE(STRING) | SPEC_TYPE(TABLE) | SPEC_TYPE(FUNCTION), true},
            {"commute", SPEC_TYPE(BOOLEAN), false},
            {"unsafe", SPEC_TYPE(BOOLEAN), false},
            {0}},
    .prepare = prepare,
    .set_active = set_active,
};
