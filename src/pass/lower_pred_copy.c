/* lower-pred-copy: PRED_COPY and WWM_COPY become COPY. A COPY moves only the lanes that exec
 * enables, so one of whole-wave data is run with every lane switched on. */
#include "analysis/cfg/point.h"
#include "analysis/exec/whole_wave.h"
#include "analysis/live/liveness.h"
#include "pass/pass.h"
#include "pass/spare.h"
#include "text/header.h"
#include "text/print.h"

enum { ALL_LANES = -1 };

/* Where exec waits while the copy runs. */
typedef struct Stash {
    Reg reg;
    const char *objection; /* to sgprForEXECCopy; NULL if that is the register */
} Stash;

/* Whether the copy must move inactive lanes, and if so why, as a clause. */
static bool moves_whole_wave(Function *fn, const Instr *copy, Label *why)
{
    for (int index = 1; index >= 0; index--) {
        Reg reg = copy->operands[index].reg;
        const char *reason = reg ? whole_wave_reason(fn, reg) : NULL;
        if (reason) {
            *why = label_printf("%s %s", reg_label(fn, reg).text, reason);
            return true;
        }
    }
    *why = label_printf("A WWM_COPY moves every lane");
    return copy->opcode == OP_WWM_COPY;
}

static Stash find_stash(Function *fn, Instr *copy)
{
    unsigned width = phys_dwords(gpu_exec(&fn->gpu));
    Reg named = header_info_reg(fn, "sgprForEXECCopy");
    const char *objection = NULL;
    if (!named)
        objection = "the function has no sgprForEXECCopy";
    else if (phys_parts(named) != 2 * width || phys_first_dword(named) >= DWORD_TTMP0)
        objection = "sgprForEXECCopy is not a scalar register as wide as exec";
    else if (spare_is_occupied(fn, named, copy))
        objection = "sgprForEXECCopy holds a value that is needed later";
    if (!objection)
        return (Stash){named, NULL};
    Reg first = REG_OF_DWORDS(DWORD_SGPR0, width);
    return (Stash){spare_find(fn, copy, first, DWORD_SGPR0 + fn->gpu.addressable_sgprs), objection};
}

static void insert_move(Function *fn, Point point, Reg to, Operand from)
{
    Draft move;
    Opcode opcode = fn->gpu.wave_size == 32 ? OP_S_MOV_B32 : OP_S_MOV_B64;
    DRAFT_BUILD(&move, fn, opcode, operand_def(to), from);
    edit_insert(fn, point, &move);
}

static void save_and_fill_exec(Function *fn, Point point, Reg stash, bool keep_scc)
{
    Reg exec = gpu_exec(&fn->gpu);
    if (keep_scc) {
        insert_move(fn, point, stash, operand_reg(exec, 0, REG_KILLED));
        insert_move(fn, point, exec, operand_imm(ALL_LANES));
        return;
    }
    Draft save;
    Opcode opcode = fn->gpu.wave_size == 32 ? OP_S_OR_SAVEEXEC_B32 : OP_S_OR_SAVEEXEC_B64;
    DRAFT_BUILD(&save, fn, opcode, operand_def(stash), operand_imm(ALL_LANES));
    for (int i = 0; i < save.instr.count; i++)
        if (operand_is_def(&save.operands[i]) && save.operands[i].reg == REG_SCC)
            save.operands[i].flags |= REG_DEAD;
    edit_insert(fn, point, &save);
}

static void make_plain(Function *fn, Instr *copy)
{
    Draft plain;
    draft_copy(&plain, fn, copy);
    plain.instr.opcode = OP_COPY;
    edit_replace(fn, copy, &plain);
}

static Label summary(const Function *fn, const Instr *copy, const char *kind)
{
    return label_printf("%s COPY to %s", kind, operand_label(fn, &copy->operands[0]).text);
}

static Label stash_words(Stash stash)
{
    if (!stash.objection)
        return label_printf("%s (sgprForEXECCopy)", phys_label(stash.reg).text);
    return label_printf("%s (free here; %s)", phys_label(stash.reg).text, stash.objection);
}

static bool lower_under_full_exec(PassRun *run, Instr *copy, const char *why)
{
    Function *fn = run->fn;
    if (instr_is_bundled(copy))
        return pass_warn(run, copy, "%s, but exec cannot be changed inside a bundle", why);
    Stash stash = find_stash(fn, copy);
    if (!stash.reg)
        return pass_warn(run, copy, "exec cannot be saved: %s, and no %s is free here",
                         stash.objection, fn->gpu.wave_size == 32 ? "SGPR" : "aligned SGPR pair");

    bool keep_scc = live_needed_parts(fn, REG_SCC, point_before(copy));
    save_and_fill_exec(fn, point_before(copy), stash.reg, keep_scc);
    make_plain(fn, copy);
    insert_move(fn, point_after(copy), gpu_exec(&fn->gpu), operand_reg(stash.reg, 0, REG_KILLED));
    return pass_rewrote(run, copy, summary(fn, copy, "whole-wave"),
                        "%s, so the COPY runs with all lanes on while exec is kept in %s. %s", why,
                        stash_words(stash).text,
                        keep_scc ? "SCC is live, so two moves stand in for S_OR_SAVEEXEC, which "
                                   "would overwrite it."
                                 : "SCC is dead, so one S_OR_SAVEEXEC saves and fills exec.");
}

static bool lower(PassRun *run, Instr *copy)
{
    Function *fn = run->fn;
    if (copy->opcode != OP_PRED_COPY && copy->opcode != OP_WWM_COPY)
        return false;
    const char *name = opcode_name(copy->opcode);
    if (instr_explicit_count(copy) != 2 || !operand_is_def(&copy->operands[0]) ||
        !copy->operands[0].reg || !operand_is_use(&copy->operands[1]))
        return pass_warn(run, copy, "a %s must write one register and read one", name);

    Label why;
    bool is_scalar = reg_banks(fn, copy->operands[0].reg) == BANK_SGPR;
    bool is_whole_wave = !is_scalar && moves_whole_wave(fn, copy, &why);
    if (is_whole_wave && !run->switches->ignore_whole_wave)
        return lower_under_full_exec(run, copy, why.text);

    make_plain(fn, copy);
    if (is_whole_wave)
        return pass_rewrote(run, copy, summary(fn, copy, "bare"),
                            "%s, but lower.whole-wave is off: the %s becomes a bare COPY, which "
                            "loses the lanes that exec has switched off.",
                            why.text, name);
    return pass_rewrote(run, copy, summary(fn, copy, "plain"), "The %s becomes a plain COPY: %s.",
                        name,
                        is_scalar ? "a scalar copy does not depend on exec"
                                  : "neither register holds whole-wave data, so only the active "
                                    "lanes matter");
}

const Pass pass_lower_pred_copy = {
    .name = "lower-pred-copy",
    .help = "Turn PRED_COPY and WWM_COPY into COPY, under a full exec for whole-wave data",
    .visit = lower,
};
