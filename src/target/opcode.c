#include "target/opcode.h"

#include "base/extras.h"
#include "base/memo.h"

#include <stdlib.h>

/* Names lie in one block and are reached by offset: 27,000 pointers would each be relocated at
 * start-up. Each of the two lists is sorted. */
static const struct Names {
    char none[sizeof "<no opcode>"];
#define OP(name, shape, families) char of_##name[sizeof #name];
#include "target/facts/opcodes.def"

#include "target/facts/encoded.def"
#undef OP
} names = {
    "<no opcode>",
#define OP(name, shape, families) #name,
#include "target/facts/opcodes.def"

#include "target/facts/encoded.def"
#undef OP
};

static const struct OpcodeRow {
    uint32_t name;
    uint16_t shape, families;
} opcodes[] = {
    {0, 0, 0},
#define OP(name, shape, families) {offsetof(struct Names, of_##name), shape, families},
#include "target/facts/opcodes.def"

#include "target/facts/encoded.def"
#undef OP
};

enum { KNOWN_END = G_N_ELEMENTS(opcodes), MOST_OPERANDS = 24 };

/* What many opcodes share. Each field but the counts is an index into a table below. */
static const struct Shape {
    uint16_t flags;
    uint8_t implicits, def_count, operand_count;
    uint16_t operands[MOST_OPERANDS + 1];
} shapes[] = {
#include "target/facts/shapes.def"
};

static const OpcodeFlags flag_sets[] = {
#include "target/facts/flags.def"
};

static const Implicits implicit_sets[] = {
#include "target/facts/implicits.def"
};

static const OperandInfo operand_infos[] = {
#include "target/facts/operands.def"
};

/* Sorted by opcode. */
static const struct Relation {
    Opcode opcode, other;
    uint8_t form;
} relations[] = {
#define FORM(opcode, form, other) {OP_##opcode, OP_##other, FORM_##form},
#include "target/facts/relations.def"
#undef FORM
};

static Extras unknown;

static int compare_name(const void *name, const void *row)
{
    return span_compare(*(const Span *)name,
                        (const char *)&names + ((const struct OpcodeRow *)row)->name);
}

static Opcode search_between(Span name, unsigned first, unsigned end)
{
    const struct OpcodeRow *row =
        bsearch(&name, opcodes + first, end - first, sizeof *opcodes, compare_name);
    return row ? row - opcodes : NO_OPCODE;
}

Opcode opcode_find(Span name)
{
    static Memo memo;
    MemoSlot *slot = memo_slot(&memo, name);
    if (memo_holds(slot, name))
        return slot->number;
    Opcode opcode = search_between(name, 1, OPCODE_PSEUDO_END);
    opcode = opcode ? opcode : search_between(name, OPCODE_PSEUDO_END, KNOWN_END);
    return opcode ? memo_keep(slot, opcode_name(opcode), opcode) : NO_OPCODE;
}

Opcode opcode_intern(Span name)
{
    Opcode known = opcode_find(name);
    if (known)
        return known;
    int number = extras_intern(&unknown, name, OPCODE_LIMIT - KNOWN_END);
    return number < 0 ? NO_OPCODE : KNOWN_END + number;
}

const char *opcode_name(Opcode opcode)
{
    if ((unsigned)opcode >= KNOWN_END)
        return extras_name(&unknown, opcode - KNOWN_END);
    return (const char *)&names + opcodes[opcode].name;
}

bool opcode_is_known(Opcode opcode)
{
    return opcode != NO_OPCODE && (unsigned)opcode < KNOWN_END;
}

unsigned opcode_known_end(void)
{
    return KNOWN_END;
}

static const struct Shape *shape_of(Opcode opcode)
{
    static const struct Shape none;
    return opcode_is_known(opcode) ? &shapes[opcodes[opcode].shape] : &none;
}

/* Nothing may move past an opcode that we do not know, and the CFG must see its branches. */
static OpcodeFlags guess_flags(const char *name)
{
    OpcodeFlags flags = IS_SIDE_EFFECTS | IS_VARIADIC;
    if (strstr(name, "BRANCH") || g_str_has_prefix(name, "G_BR"))
        flags |= IS_BRANCH | IS_TERMINATOR;
    if (strstr(name, "_return") || strstr(name, "RETURN"))
        flags |= IS_RETURN | IS_TERMINATOR | IS_BARRIER;
    if (g_str_has_suffix(name, "_term"))
        flags |= IS_TERMINATOR;
    return flags | (g_str_has_prefix(name, "G_") ? IS_GENERIC : 0);
}

OpcodeFlags opcode_flags(Opcode opcode)
{
    if (!opcode_is_known(opcode))
        return guess_flags(opcode_name(opcode));
    return flag_sets[shape_of(opcode)->flags];
}

bool opcode_exists_on(Opcode opcode, const Gpu *gpu)
{
    return opcode_is_known(opcode) && opcodes[opcode].families >> gpu->family & 1;
}

static int compare_relation(const void *opcode, const void *row)
{
    return *(const Opcode *)opcode - ((const struct Relation *)row)->opcode;
}

Opcode opcode_form(Opcode opcode, OpcodeForm form)
{
    const struct Relation *end = relations + G_N_ELEMENTS(relations);
    const struct Relation *row =
        bsearch(&opcode, relations, G_N_ELEMENTS(relations), sizeof *relations, compare_relation);
    while (row && row > relations && row[-1].opcode == opcode)
        row--;
    for (; row && row < end && row->opcode == opcode; row++)
        if (row->form == form)
            return row->other;
    return NO_OPCODE;
}

int opcode_def_count(Opcode opcode)
{
    return shape_of(opcode)->def_count;
}

int opcode_operand_count(Opcode opcode)
{
    return shape_of(opcode)->operand_count;
}

const OperandInfo *opcode_operand(Opcode opcode, int index)
{
    static const OperandInfo anything = {.tied_to = -1};
    const struct Shape *shape = shape_of(opcode);
    return index >= 0 && index < shape->operand_count ? &operand_infos[shape->operands[index]]
                                                      : &anything;
}

int opcode_operand_index(Opcode opcode, OperandName name)
{
    const struct Shape *shape = shape_of(opcode);
    for (int index = 0; index < shape->operand_count; index++)
        if (operand_infos[shape->operands[index]].name == name)
            return index;
    return -1;
}

RegClass opcode_operand_class(Opcode opcode, int index, const Gpu *gpu)
{
    return opcode_operand(opcode, index)->classes[gpu->mode];
}

const char *operand_name_text(OperandName name)
{
    static const char *const texts[] = {
        NULL,
#define OPERAND_NAME(id, text, witness, index) text,
#include "target/operand_names.def"
#undef OPERAND_NAME
    };
    return texts[name];
}

const Implicits *opcode_implicits(Opcode opcode)
{
    static const Implicits none;
    return opcode_is_known(opcode) ? &implicit_sets[shape_of(opcode)->implicits] : &none;
}
