/* IRTranslator keeps the order of blocks and of instructions, and most IR instructions end in a
 * generic opcode of their own. So the two lists are walked side by side, and all that lies before
 * such an opcode belongs to the same IR instruction. A wrong guess leaves the walk behind, never
 * ahead, and the next division or comparison brings it level again. */
#include "wave/generic/origin.h"

#include "llvmir/module.h"

typedef struct Translation {
    const char *word;
    Opcode opcode;
    bool may_vanish; /* it may become a COPY or nothing, so only the next instruction can be it */
} Translation;

static const Translation translations[] = {
    {"add", OP_G_ADD, false},
    {"sub", OP_G_SUB, false},
    {"mul", OP_G_MUL, false},
    {"udiv", OP_G_UDIV, false},
    {"sdiv", OP_G_SDIV, false},
    {"urem", OP_G_UREM, false},
    {"srem", OP_G_SREM, false},
    {"shl", OP_G_SHL, false},
    {"lshr", OP_G_LSHR, false},
    {"ashr", OP_G_ASHR, false},
    {"and", OP_G_AND, false},
    {"or", OP_G_OR, false},
    {"xor", OP_G_XOR, false},
    {"fneg", OP_G_FNEG, false},
    {"fadd", OP_G_FADD, false},
    {"fsub", OP_G_FSUB, false},
    {"fmul", OP_G_FMUL, false},
    {"fdiv", OP_G_FDIV, false},
    {"frem", OP_G_FREM, false},
    {"icmp", OP_G_ICMP, false},
    {"fcmp", OP_G_FCMP, true},
    {"select", OP_G_SELECT, false},
    {"phi", OP_G_PHI, true},
    {"trunc", OP_G_TRUNC, false},
    {"zext", OP_G_ZEXT, false},
    {"sext", OP_G_SEXT, false},
    {"fpext", OP_G_FPEXT, false},
    {"fptrunc", OP_G_FPTRUNC, false},
    {"fptoui", OP_G_FPTOUI, false},
    {"fptosi", OP_G_FPTOSI, false},
    {"uitofp", OP_G_UITOFP, false},
    {"sitofp", OP_G_SITOFP, false},
    {"ptrtoint", OP_G_PTRTOINT, false},
    {"inttoptr", OP_G_INTTOPTR, false},
    {"addrspacecast", OP_G_ADDRSPACE_CAST, false},
    {"bitcast", OP_G_BITCAST, true},
    {"freeze", OP_G_FREEZE, true},
    {"extractelement", OP_G_EXTRACT_VECTOR_ELT, true},
    {"insertelement", OP_G_INSERT_VECTOR_ELT, true},
    {"shufflevector", OP_G_SHUFFLE_VECTOR, true},
    {"getelementptr", OP_G_PTR_ADD, true},
    {"load", OP_G_LOAD, false},
    {"store", OP_G_STORE, false},
    {"cmpxchg", OP_G_ATOMIC_CMPXCHG_WITH_SUCCESS, false},
    {"fence", OP_G_FENCE, false},
};

static bool has_own_word(Opcode opcode)
{
    for (size_t i = 0; i < G_N_ELEMENTS(translations); i++)
        if (translations[i].opcode == opcode)
            return true;
    return false;
}

/* What only fetches an operand, or passes an argument. */
static bool is_glue(const Instr *mi)
{
    switch (mi->opcode) {
    case OP_G_CONSTANT:
    case OP_G_FCONSTANT:
    case OP_G_IMPLICIT_DEF:
    case OP_G_GLOBAL_VALUE:
    case OP_G_FRAME_INDEX:
    case OP_G_BUILD_VECTOR:
    case OP_G_MERGE_VALUES:
    case OP_G_UNMERGE_VALUES:
    case OP_G_CONCAT_VECTORS:
    case OP_G_ANYEXT:
    case OP_G_ASSERT_ZEXT:
    case OP_G_ASSERT_SEXT:
    case OP_G_ASSERT_ALIGN: return true;
    default: return !instr_is(mi, IS_GENERIC | IS_RETURN | IS_CALL) && mi->opcode != OP_INLINEASM;
    }
}

static const Instr *find_opcode(const Instr *mi, Opcode opcode, bool is_next)
{
    for (; mi && mi->opcode != opcode; mi = mi->next) {
        bool scales_index =
            opcode == OP_G_PTR_ADD && (mi->opcode == OP_G_SEXT || mi->opcode == OP_G_MUL);
        if (is_next && !is_glue(mi) && !scales_index && mi->opcode != OP_G_TRUNC)
            return NULL;
    }
    return mi;
}

/* An intrinsic has an opcode that no plain IR instruction has, unless it is llvm.fmuladd. */
static const Instr *find_call(const Instr *mi, Span line)
{
    bool multiplies = span_find(line, "@llvm.fmuladd");
    for (; mi; mi = mi->next) {
        if (multiplies && mi->opcode == OP_G_FMUL)
            return mi->next;
        if (!is_glue(mi) && !has_own_word(mi->opcode))
            return instr_is(mi, IS_TERMINATOR) && !instr_is(mi, IS_CALL) ? NULL : mi;
    }
    return NULL;
}

static bool emits_nothing(Span line)
{
    static const char *const callees[] = {"@llvm.dbg.",       "@llvm.lifetime.",
                                          "@llvm.assume",     "@llvm.experimental.noalias",
                                          "@llvm.expect",     "@llvm.invariant.",
                                          "@llvm.sideeffect", "@llvm.ssa.copy",
                                          "@llvm.fake.",      "@llvm.experimental.convergence"};
    for (size_t i = 0; i < G_N_ELEMENTS(callees); i++)
        if (span_find(line, callees[i]))
            return true;
    return false;
}

/* The last instruction from `mi` on that the line made; NULL if it made none. */
static const Instr *find_translation(const Instr *mi, Span line)
{
    const char *equals = *line.start == '%' ? span_find(line, " = ") : NULL;
    const char *start = equals ? equals + strlen(" = ") : line.start;
    Span word = {start, MIN(start + strcspn(start, " \n"), line.end)};
    for (size_t i = 0; i < G_N_ELEMENTS(translations); i++)
        if (span_is(word, translations[i].word))
            return find_opcode(mi, translations[i].opcode, translations[i].may_vanish);
    if (span_is(word, "ret") || span_is(word, "br"))
        return mi ? mi->block->last : NULL;
    bool is_call = span_is(word, "call") || span_ends(word, "tail") || span_is(word, "atomicrmw");
    return is_call && !emits_nothing(line) ? find_call(mi, line) : NULL;
}

static bool is_terminator(Span line)
{
    return span_starts(line, "br ") || span_starts(line, "ret ") ||
           span_starts(line, "unreachable");
}

const Span *origins_find(const Function *fn, Arena *arena)
{
    Span *origins = ARENA_NEW(arena, Span, instr_count(fn));
    Span body = ir_function_body(ir_module_of(fn), ir_function_of(fn));
    const Block *block = fn->first;
    for (const Instr *mi = block ? block->first : NULL; block && span_length(body);) {
        Span line = span_trim(span_take_line(&body));
        const Instr *last = span_length(line) ? find_translation(mi, line) : NULL;
        for (; last && mi != last->next; mi = mi->next)
            origins[mi->id] = line;
        if (is_terminator(line) && (block = block->next))
            mi = block->first;
    }
    return origins;
}
