#include "text/parse/parser.h"
#include "text/read/read.h"

#include <stdlib.h>

unsigned parser_reg_flag(Span word)
{
    return span_is(word, "implicit")        ? REG_IMPLICIT
           : span_is(word, "killed")        ? REG_KILLED
           : span_is(word, "renamable")     ? REG_RENAMABLE
           : span_is(word, "implicit-def")  ? REG_IMPLICIT | REG_DEF
           : span_is(word, "dead")          ? REG_DEAD
           : span_is(word, "undef")         ? REG_UNDEF
           : span_is(word, "def")           ? REG_DEF
           : span_is(word, "internal")      ? REG_INTERNAL
           : span_is(word, "early-clobber") ? REG_EARLY_CLOBBER
           : span_is(word, "debug-use")     ? REG_DEBUG
                                            : 0;
}

bool parser_physical(Parser *p, Reg *reg)
{
    const char *start = p->at;
    if (!take(p, "$"))
        return parser_expected(p, "a physical register");
    if (phys_parse(take_word(p), reg))
        return true;
    Span name = {start, p->at};
    return parser_fail(p, name, "AMDGPU has no register '%.*s'", SPAN_ARGS(name));
}

/* The IR name that may follow the number of a block or a stack object. */
static bool skip_ir_name(Parser *p)
{
    Span quoted;
    if (take(p, ".") && peek(p) == '"')
        return parser_verbatim(p, ", (", &quoted);
    while (span_length(take_word(p)) || take(p, ".") || take(p, "$"))
        ;
    return true;
}

bool parser_block(Parser *p, Block **block)
{
    const char *start = p->at;
    uint32_t number;
    if (!take(p, "%bb."))
        return parser_expected(p, "a block such as %bb.1");
    if (!parser_number(p, "block", &number) || !skip_ir_name(p))
        return false;
    Span where = {start, p->at};
    *block = p->find_block ? p->find_block(p, number, where) : function_find_block(p->fn, number);
    return *block || parser_fail(p, where, "there is no block bb.%u", number);
}

/* A virtual register's number, or else its name. */
static inline bool parse_vreg_name(Parser *p, Span *name, uint32_t *number)
{
    *name = (Span){0};
    *number = 0;
    if (g_ascii_isdigit(peek(p)))
        return parser_number(p, "register", number);
    const char *start = p->at;
    while (span_length(take_word(p)) || take(p, "$"))
        ;
    *name = (Span){start, p->at};
    return span_length(*name) || parser_expected(p, "a register's number or name");
}

static inline Reg find_vreg(const Function *fn, Span name, uint32_t number)
{
    return name.start ? vreg_find_name(fn, name) : vreg_find_number(fn, number);
}

static bool parse_subreg(Parser *p, SubReg *subreg)
{
    Span name = take_word(p);
    *subreg = subreg_parse(name);
    return *subreg || parser_fail(p, name, "unknown subregister '%.*s'", SPAN_ARGS(name));
}

static bool parse_class(Parser *p, Reg reg)
{
    Span name = take_word(p);
    if (!span_length(name))
        return parser_expected(p, "a register class");
    RegClass rc = class_intern(name), former = vreg_of(p->fn, reg)->kind.rc;
    if (!rc)
        return parser_fail(p, name, "there are too many unknown register classes");
    if (rc == former)
        return true;
    if (former && !p->may_change_classes && !class_is_generic(former))
        return parser_fail(p, name, "%s is already of class %s", reg_label(p->fn, reg).text,
                           class_name(former));
    edit_set_class(p->fn, reg, rc);
    return true;
}

static bool parse_type(Parser *p, Reg reg)
{
    Span type;
    if (!reg_is_virtual(reg))
        return parser_expected(p, "'tied-def', since only a virtual register has a type");
    if (!parser_verbatim(p, ")", &type))
        return false;
    if (!span_length(type))
        return parser_expected(p, "a type");
    VRegKind kind = vreg_of(p->fn, reg)->kind;
    if (kind.type && span_is(type, kind.type))
        return true;
    if (!p->last_type || !span_is(type, p->last_type))
        p->last_type = arena_string(&p->fn->arena, type);
    kind.type = p->last_type;
    edit_set_vreg(p->fn, reg, kind);
    return true;
}

static bool parse_tie(Parser *p, Operand *operand)
{
    uint32_t index;
    skip_blanks(p);
    if (!parser_number(p, "tied operand", &index))
        return false;
    operand->tied = MIN(index + 1, UINT16_MAX);
    return true;
}

static bool parse_virtual(Parser *p, Operand *operand)
{
    Span name;
    uint32_t number;
    if (!parse_vreg_name(p, &name, &number))
        return false;
    operand->reg = find_vreg(p->fn, name, number);
    if (!operand->reg)
        operand->reg = edit_declare_vreg(p->fn, name, number);
    if (take(p, ".") && !parse_subreg(p, &operand->subreg))
        return false;
    skip_blanks(p);
    if (looking_at(p, "::") || !take(p, ":"))
        return true;
    skip_blanks(p);
    return parse_class(p, operand->reg);
}

static bool parse_register(Parser *p, unsigned flags, Operand *operand)
{
    *operand = operand_reg(NO_REG, 0, flags);
    bool parsed = take(p, "%")     ? parse_virtual(p, operand)
                  : peek(p) == '$' ? parser_physical(p, &operand->reg)
                                   : take(p, "_") || parser_expected(p, "a register");
    while (parsed && (skip_blanks(p), take(p, "("))) {
        skip_blanks(p);
        parsed = (take(p, "tied-def") ? parse_tie(p, operand) : parse_type(p, operand->reg)) &&
                 parser_expect(p, ")");
    }
    return parsed;
}

static Symbol *new_symbol(Parser *p, OperandKind kind, Span text, Operand *operand)
{
    Symbol *symbol = ARENA_NEW(&p->fn->arena, Symbol, 1);
    symbol->text = arena_string(&p->fn->arena, text);
    *operand = (Operand){.kind = kind, .symbol = symbol};
    return symbol;
}

Operand parser_text_operand(Parser *p, Span text)
{
    Operand operand;
    new_symbol(p, OPERAND_TEXT, text, &operand);
    return operand;
}

static bool parse_text(Parser *p, Operand *operand)
{
    Span text;
    if (!parser_verbatim(p, ",", &text))
        return false;
    *operand = parser_text_operand(p, text);
    return true;
}

static bool parse_frame(Parser *p, Operand *operand)
{
    const char *start = p->at;
    bool fixed = take(p, "%fixed-stack.") || !take(p, "%stack.");
    uint32_t number;
    if (!parser_number(p, "stack object", &number) || !skip_ir_name(p))
        return false;
    Symbol *symbol = new_symbol(p, OPERAND_FRAME, (Span){start, p->at}, operand);
    symbol->number = number;
    symbol->fixed = fixed;
    return true;
}

/* [target-flags(FLAGS)] NAME [+ OFFSET] */
static bool parse_symbol(Parser *p, Operand *operand)
{
    Span text;
    if (!parser_verbatim(p, ",", &text))
        return false;
    Symbol *symbol = new_symbol(p, OPERAND_SYMBOL, text, operand);
    const char *at = symbol->text;
    if (g_str_has_prefix(at, "target-flags(")) {
        Span flags = {strchr(at, '(') + 1, at + strcspn(at, ")")};
        symbol->target_flags = arena_string(&p->fn->arena, flags);
        at = flags.end + strspn(flags.end, ") ");
    }
    at += g_str_has_prefix(at, "<mcsymbol ") ? strlen("<mcsymbol ") : strspn(at, "@&");
    bool quoted = *at == '"';
    Span name = {at + quoted, at + quoted + strcspn(at + quoted, quoted ? "\"" : " >")};
    symbol->name = arena_string(&p->fn->arena, name);
    at = name.end + strspn(name.end, "\"> ");
    if (*at == '+' || *at == '-')
        symbol->number = strtoull(at + 1, NULL, 10) * (*at == '-' ? -1 : 1);
    return true;
}

static bool parse_percent(Parser *p, Operand *operand)
{
    if (looking_at(p, "%bb.")) {
        *operand = operand_block(NULL);
        return parser_block(p, &operand->block);
    }
    if (take(p, "%subreg.")) {
        *operand = operand_subreg_index(0);
        return parse_subreg(p, &operand->subreg);
    }
    if (looking_at(p, "%stack.") || looking_at(p, "%fixed-stack."))
        return parse_frame(p, operand);
    if (looking_at(p, "%const.") || looking_at(p, "%jump-table.") || looking_at(p, "%ir.") ||
        looking_at(p, "%ir-block."))
        return parse_text(p, operand);
    return parse_register(p, 0, operand);
}

/* Such as "i32 7", "float 1.0" or "intpred(eq)". */
static bool at_typed_or_applied(const Parser *p)
{
    static const char *const floats[] = {"half",  "bfloat",   "float",    "double",
                                         "fp128", "x86_fp80", "ppc_fp128"};
    Parser ahead = *p;
    Span word = take_word(&ahead);
    for (size_t i = 0; i < G_N_ELEMENTS(floats); i++)
        if (span_is(word, floats[i]))
            return true;
    return span_length(word) > 1 &&
           (peek(&ahead) == '(' || (strchr("isp", *word.start) && g_ascii_isdigit(word.start[1])));
}

static bool parse_unflagged(Parser *p, Operand *operand)
{
    char first = peek(p);
    bool digit_follows = p->at + 1 < p->end && g_ascii_isdigit(p->at[1]);
    if (g_ascii_isdigit(first) || first == '-') {
        *operand = operand_imm(0);
        return parser_integer(p, &operand->imm);
    }
    if (first == '%' && !digit_follows)
        return parse_percent(p, operand);
    if (first == '%' || first == '_' || (first == '$' && !digit_follows))
        return parse_register(p, 0, operand);
    if (first == '@' || first == '&' || looking_at(p, "target-flags(") ||
        looking_at(p, "<mcsymbol "))
        return parse_symbol(p, operand);
    if (parser_at_mask(p))
        return parser_mask(p, operand);
    /* S_DELAY_ALU has .id0_SALU_CYCLE_1, and in a dump inline asm has $0:[reguse]. */
    if (first == '!' || first == '<' || first == '.' || first == '$' || at_typed_or_applied(p))
        return parse_text(p, operand);
    return parser_expected(p, "an operand");
}

bool parser_operand(Parser *p, unsigned flags, Operand *operand)
{
    while (g_ascii_islower(peek(p))) {
        const char *start = p->at;
        unsigned flag = parser_reg_flag(take_word(p));
        if (!flag) {
            p->at = start;
            break;
        }
        flags |= flag;
        skip_blanks(p);
    }
    return flags ? parse_register(p, flags, operand) : parse_unflagged(p, operand);
}

bool parse_reg(const Function *fn, const char *text, Reg *reg, GError **error)
{
    g_autoptr(Source) source = source_from_text("", text);
    Parser p = {.source = source, .at = source->text.start, .end = source->text.end};
    Span name;
    uint32_t number;
    *reg = NO_REG;
    if (!take(&p, "%"))
        *reg = parser_physical(&p, reg) ? *reg : NO_REG;
    else if (parse_vreg_name(&p, &name, &number))
        *reg = find_vreg(fn, name, number);
    if (*reg && p.at == p.end)
        return true;
    if (*text != '%' && *text != '$')
        return diag_fail(error, "'%s' is not a register; write one as %%5 or $vgpr0", text);
    return diag_fail(error, "%s has no register %s", fn->name, text);
}
