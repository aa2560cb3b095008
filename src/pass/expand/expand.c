/* expand-copies: each COPY between physical registers becomes the moves that the GPU has. */
#include "analysis/cfg/point.h"
#include "ir/debug_loc.h"
#include "pass/edits.h"
#include "pass/expand/expansion.h"
#include "text/print.h"

bool expansion_emit(Expansion *expansion, Draft *move)
{
    Label why;
    Candidate candidate = instr_candidate(expansion->fn, &move->instr);
    if (!legal_instr(&candidate, NULL, &why))
        return pass_warn(expansion->run, expansion->copy, "it would take %s, but %s",
                         opcode_name(move->instr.opcode), why.text);
    move->instr.tail = debug_loc_tail(expansion->copy);
    expansion->last = edit_insert(expansion->fn, point_before(expansion->copy), move);
    return true;
}

/* The copy itself becomes the last move, so that it keeps its line and its implicit operands. */
static void become_last_move(Expansion *expansion)
{
    Instr *copy = expansion->copy;
    bool drops_exec =
        !expansion->run->switches->copy_dead_parts &&
        (instr_reads(expansion->last, REG_EXEC) || expansion->last->opcode == OP_IMPLICIT_DEF);
    Draft move;
    draft_copy(&move, expansion->fn, expansion->last);
    for (int i = 2; i < copy->count; i++) {
        Operand extra = copy->operands[i];
        if (drops_exec && operand_is_use(&extra) && extra.reg == REG_EXEC)
            continue;
        /* Such a kill would end what the earlier moves have just written. */
        if (operand_is_reg(&extra) && reg_overlaps(extra.reg, expansion->to))
            extra.flags &= ~REG_KILLED;
        draft_add(&move, extra);
    }
    edit_erase(expansion->fn, expansion->last);
    edit_replace(expansion->fn, copy, &move);
}

static void become_kill(Expansion *expansion)
{
    Draft kill;
    draft_copy(&kill, expansion->fn, expansion->copy);
    kill.instr.opcode = OP_KILL;
    edit_replace(expansion->fn, expansion->copy, &kill);
    expansion_say(expansion,
                  " A KILL, which emits no code, keeps what the operands say of liveness.");
}

static bool all_defs_are_dead(const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_def(op) && !(op->flags & REG_DEAD))
            return false;
    return true;
}

static bool needs_no_move(Expansion *expansion)
{
    const Instr *copy = expansion->copy;
    if (all_defs_are_dead(copy))
        expansion_say(expansion, "%s is dead", phys_label(expansion->to).text);
    else if (copy->operands[1].flags & REG_UNDEF)
        expansion_say(expansion, "%s is undef", phys_label(expansion->from).text);
    else if (expansion->to == expansion->from)
        expansion_say(expansion, "%s is copied to itself", phys_label(expansion->to).text);
    else
        return false;
    expansion_say(expansion, ", so nothing has to move.");
    return true;
}

static bool expand_illegal(Expansion *expansion)
{
    Draft marker;
    Piece whole = {.from = expansion->from, .kills = expansion->kills};
    DRAFT_BUILD(&marker, expansion->fn, OP_SI_ILLEGAL_COPY, operand_def(expansion->to),
                piece_source(&whole));
    pass_warn(expansion->run, expansion->copy, "illegal VGPR to SGPR copy");
    expansion_say(expansion,
                  "No move takes %s, which has a value for each lane, to the scalar %s. "
                  "SI_ILLEGAL_COPY marks the fault, as in llc.",
                  phys_label(expansion->from).text, phys_label(expansion->to).text);
    return expansion_emit(expansion, &marker);
}

static bool emit_moves(Expansion *expansion)
{
    Reg to = expansion->to, from = expansion->from;
    if (expand_is_condition(to, from))
        return expand_condition(expansion);
    if (phys_bank(to) == BANK_SGPR && phys_bank(from) != BANK_SGPR)
        return expand_illegal(expansion);
    if (phys_dwords(to) != phys_dwords(from))
        return pass_warn(expansion->run, expansion->copy, "%s has %u bits, but %s has %u",
                         phys_label(to).text, 16 * phys_parts(to), phys_label(from).text,
                         16 * phys_parts(from));
    if (phys_parts(to) == 1 || phys_parts(from) == 1)
        return expand_half(expansion);
    return expand_tuple(expansion);
}

static bool rewrite(Expansion *expansion)
{
    const Instr *copy = expansion->copy;
    if (!needs_no_move(expansion) && !emit_moves(expansion))
        return false;
    if (expansion->last)
        become_last_move(expansion);
    else if (expansion->to == expansion->from && copy->count == 2 && !all_defs_are_dead(copy) &&
             !(copy->operands[1].flags & REG_UNDEF))
        edit_erase(expansion->fn, expansion->copy);
    else
        become_kill(expansion);
    return true;
}

static bool is_ready(PassRun *run, Instr *copy)
{
    if (copy->opcode != OP_COPY)
        return pass_refuse(run, "a %s must first become a COPY, which lower-pred-copy does",
                           opcode_name(copy->opcode));
    if (instr_explicit_count(copy) != 2 || !operand_is_def(&copy->operands[0]) ||
        !operand_is_use(&copy->operands[1]))
        return pass_refuse(run, "a COPY must write one register and read one");
    for (const Operand *op = copy->operands; op < copy->operands + 2; op++) {
        if (!operand_is_physical(op))
            return pass_refuse(run, "%s is not a physical register",
                               operand_label(run->fn, op).text);
        if (op->subreg)
            return pass_refuse(run, "the physical register %s has a subregister index",
                               phys_label(op->reg).text);
    }
    if (instr_is_bundled(copy))
        return pass_refuse(run, "it is in a bundle, whose members read before any of them writes");
    return true;
}

/* As in assembly, since a tuple's name in MIR would fill a summary: "v[4:7]". */
static Label short_label(Reg reg)
{
    unsigned first = phys_first_dword(reg);
    Bank bank = phys_bank(reg);
    if (phys_dwords(reg) == 1 || (bank == BANK_SGPR && first >= DWORD_TTMP0))
        return phys_label(reg);
    const char *letter = bank == BANK_SGPR ? "s" : bank == BANK_VGPR ? "v" : "a";
    unsigned index = expand_index(reg);
    return label_printf("%s[%u:%u]", letter, index, index + phys_dwords(reg) - 1);
}

static bool visit(PassRun *run, Instr *copy)
{
    if (!instr_is_copy(copy) || !is_ready(run, copy))
        return false;
    g_autoptr(GString) reason = run->words_steps ? g_string_new(NULL) : NULL;
    if (phys_bank(copy->operands[0].reg) == BANK_AGPR)
        writers_advance(run->state, copy);
    Expansion expansion = {
        .run = run,
        .fn = run->fn,
        .copy = copy,
        .to = copy->operands[0].reg,
        .from = copy->operands[1].reg,
        .kills = copy->operands[1].flags & REG_KILLED,
        .writers = run->state,
        .reason = reason,
    };
    return rewrite(&expansion) &&
           pass_rewrote(run, copy,
                        label_printf("%s -> %s", short_label(expansion.from).text,
                                     short_label(expansion.to).text),
                        "%s", reason ? reason->str : "");
}

static bool begin(PassRun *run)
{
    run->state = g_new0(LastWriters, 1);
    return true;
}

static void end(PassRun *run)
{
    g_free(run->state);
}

const Pass pass_expand_copies = {
    .name = "expand-copies",
    .help = "Turn each COPY between physical registers into moves",
    .begin = begin,
    .visit = visit,
    .end = end,
};
