/* From a range's cuts to new registers, copies and PHIs. */
#include "analysis/live/liveness.h"
#include "pass/split/split.h"
#include "pass/split/web.h"
#include "text/header.h"

enum { MAX_DWORDS = 32, MAX_REMARK_BYTES = 300, MAX_LISTED_REGS = 4 };

typedef struct SplitRewrite {
    Split *split;
    Function *fn;
    GArray *values;
} SplitRewrite;

/* The subregisters that cover a cut's live parts. A lone 0 is the whole register. */
typedef struct SubRegCover {
    unsigned count;
    SubReg subregs[MAX_DWORDS];
} SubRegCover;

static bool is_whole_wave(const Split *split)
{
    return *split->whole_wave.text;
}

static bool separates(const SplitRewrite *rewrite, const Cut *cut)
{
    return web_of(rewrite->values, cut->from) != web_of(rewrite->values, cut->to);
}

static Reg name_of(const SplitRewrite *rewrite, unsigned value)
{
    Reg name = web_of(rewrite->values, value)->name;
    return name ? name : rewrite->split->reg;
}

static Reg new_vreg(const Split *split, VRegKind kind)
{
    Reg reg = edit_new_vreg(split->fn, kind.rc);
    kind.whole_wave = is_whole_wave(split);
    if (kind.whole_wave || kind.type)
        edit_set_vreg(split->fn, reg, kind);
    return reg;
}

static void give_name(const SplitRewrite *rewrite, unsigned value)
{
    Split *split = rewrite->split;
    WebValue *web = web_of(rewrite->values, value);
    if (web->name)
        return;
    web->name = new_vreg(split, vreg_of(split->fn, split->reg)->kind);
    g_array_append_val(split->new_regs, web->name);
}

/* Of the pieces that are cut, the one with the first def. */
static void keep_old_name(const SplitRewrite *rewrite)
{
    const LiveInterval *interval = &rewrite->split->interval;
    FOR_STRETCHES (segment, interval)
        FOR_CUTS (cut, segment)
            if (separates(rewrite, cut))
                web_of(rewrite->values, cut->from)->is_cut = true;
    for (unsigned i = 0; i < interval->accesses->len; i++) {
        const IntervalAccess *access = &g_array_index(interval->accesses, IntervalAccess, i);
        WebValue *web = web_of(rewrite->values, access->value);
        if (access->writes && web->is_cut) {
            web->name = interval->reg;
            return;
        }
    }
}

/* A piece that no cut touches has no name of its own, and so keeps the old one too. */
static void name_pieces(const SplitRewrite *rewrite)
{
    const LiveInterval *interval = &rewrite->split->interval;
    keep_old_name(rewrite);
    FOR_STRETCHES (segment, interval) {
        if (rewrite->split->ssa && web_needs_phi(rewrite->values, segment))
            give_name(rewrite, segment->value_in);
        FOR_CUTS (cut, segment) {
            if (!separates(rewrite, cut))
                continue;
            if (!rewrite->split->ssa)
                give_name(rewrite, cut->from);
            give_name(rewrite, cut->to);
        }
    }
}

/* An `only` of 0 means every operand that names the register. */
static void rename_in(const SplitRewrite *rewrite, Instr *mi, int only, Reg name)
{
    Reg old = rewrite->split->reg;
    if (name == old)
        return;
    Draft renamed;
    bool found = false;
    draft_copy(&renamed, rewrite->fn, mi);
    for (int i = 0; i < mi->count; i++) {
        Operand *op = &renamed.operands[i];
        bool belongs = only ? i == only : !instr_is_phi(mi) || operand_is_def(op);
        if (belongs && operand_is_reg(op) && op->reg == old) {
            op->reg = name;
            /* LLVM's verifier takes a dead part for the death of the whole register. */
            if (op->subreg)
                op->flags &= ~REG_DEAD;
            found = true;
        }
    }
    if (found)
        edit_replace(rewrite->fn, mi, &renamed);
}

static void rename_debug_uses(const SplitRewrite *rewrite)
{
    const LiveInterval *interval = &rewrite->split->interval;
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    FOR_USES (use, rewrite->fn, interval->reg)
        if (instr_is_debug(use->instr) && interval_segment(interval, use->instr->block))
            g_ptr_array_add(users, use->instr);
    for (unsigned i = 0; i < users->len; i++) {
        Instr *mi = users->pdata[i];
        unsigned value = web_value_at(interval_segment(interval, mi->block), point_before(mi));
        rename_in(rewrite, mi, 0, name_of(rewrite, value));
    }
}

static void rename_accesses(const SplitRewrite *rewrite)
{
    const GArray *accesses = rewrite->split->interval.accesses;
    for (unsigned i = 0; i < accesses->len; i++) {
        const IntervalAccess *access = &g_array_index(accesses, IntervalAccess, i);
        const Instr *end =
            access->phi_operand ? access->instr->next : point_after_bundle(access->instr).before;
        for (Instr *mi = access->instr; mi != end; mi = mi->next)
            rename_in(rewrite, mi, access->phi_operand, name_of(rewrite, access->value));
    }
}

static void insert_phi(const SplitRewrite *rewrite, const LiveSegment *segment)
{
    Function *fn = rewrite->fn;
    BlockList predecessors = cfg_predecessors(fn, segment->block);
    Draft phi;
    DRAFT_BUILD(&phi, fn, OP_PHI, operand_def(name_of(rewrite, segment->value_in)));
    for (unsigned i = 0; i < predecessors.count; i++) {
        const LiveSegment *above = segment->entries[i].from;
        draft_add(&phi, operand_use(name_of(rewrite, above->value_out)));
        draft_add(&phi, operand_block(predecessors.blocks[i]));
    }
    edit_insert(fn, point_at_start(segment->block), &phi);
    rewrite->split->phi_count++;
    if (header_flag(fn, "noPhis", false))
        header_set(fn, "noPhis", "noPhis:          false\n");
}

static RegClass class_of_run(const Split *split, SubReg subreg)
{
    return class_for(&split->fn->gpu, reg_banks(split->fn, split->reg), 16 * subreg_parts(subreg));
}

static bool can_copy_run(const Split *split, unsigned first, unsigned dwords)
{
    SubReg subreg = SUBREG_OF_DWORDS(first, dwords);
    RegClass rc = reg_class(split->fn, split->reg);
    return (dwords == 1 || first % 2 == 0) && subreg_exists(subreg) &&
           class_narrow(rc, subreg, NO_CLASS) == rc && class_of_run(split, subreg);
}

static SubRegCover cover_parts(const Split *split, PartMask parts)
{
    const SubRegCover whole = {.count = 1};
    unsigned dwords = reg_parts(split->fn, split->reg) / 2;
    /* The REG_SEQUENCE that would rejoin the parts moves only active lanes. */
    if (split->ssa && is_whole_wave(split))
        return whole;
    SubRegCover cover = {0};
    for (unsigned first = 0, length; first < dwords; first += MAX(length, 1)) {
        for (length = 0; first + length < dwords; length++)
            if (!(parts & subreg_mask(SUBREG_OF_DWORDS(first + length, 1))))
                break;
        if (length == 0)
            continue;
        if (length == dwords)
            return whole;
        while (!can_copy_run(split, first, length))
            if (--length == 0)
                return whole;
        cover.subregs[cover.count++] = SUBREG_OF_DWORDS(first, length);
    }
    return cover.count ? cover : whole;
}

static void insert_copy(Split *split, Point point, Operand to, Operand from)
{
    Draft copy;
    DRAFT_BUILD(&copy, split->fn, split->opcode, to, from);
    g_ptr_array_add(split->copies, edit_insert(split->fn, point, &copy));
}

/* SSA has no defs of a part, so each gets a register and a REG_SEQUENCE joins them. */
static void copy_parts_in_ssa(Split *split, Point point, Reg to, Reg from, const SubRegCover *cover)
{
    Draft sequence;
    DRAFT_BUILD(&sequence, split->fn, OP_REG_SEQUENCE, operand_def(to));
    for (unsigned i = 0; i < cover->count; i++) {
        SubReg subreg = cover->subregs[i];
        Reg part = new_vreg(split, (VRegKind){.rc = class_of_run(split, subreg)});
        insert_copy(split, point, operand_def(part), operand_reg(from, subreg, 0));
        draft_add(&sequence, operand_use(part));
        draft_add(&sequence, operand_subreg_index(subreg));
    }
    edit_insert(split->fn, point, &sequence);
}

static void remark_on(Split *split, const Cut *cut, Reg to, const SubRegCover *cover)
{
    if (split->remarks->len > MAX_REMARK_BYTES)
        return;
    Label name = reg_label(split->fn, to);
    if (cover->subregs[0]) {
        g_string_append_printf(split->remarks, " %s gets only what is live:", name.text);
        for (unsigned i = 0; i < cover->count; i++)
            g_string_append_printf(split->remarks, " %s%s", subreg_label(cover->subregs[i]).text,
                                   i + 1 < cover->count ? "," : ".");
    }
    if (cut->restore)
        g_string_append_printf(split->remarks,
                               " The copy to %s stands below the restore of exec at line %u, where "
                               "all the lanes of bb.%u are back.",
                               name.text, cut->restore->line, cut->point.block->head->number);
}

static void insert_copies(const SplitRewrite *rewrite, const Cut *cut)
{
    Split *split = rewrite->split;
    Reg to = name_of(rewrite, cut->to), from = name_of(rewrite, cut->from);
    SubRegCover cover = cover_parts(split, cut->parts);
    remark_on(split, cut, to, &cover);
    if (split->ssa && cover.subregs[0]) {
        copy_parts_in_ssa(split, cut->point, to, from, &cover);
        return;
    }
    for (unsigned i = 0; i < cover.count; i++) {
        SubReg subreg = cover.subregs[i];
        insert_copy(split, cut->point,
                    operand_reg(to, subreg, REG_DEF | (subreg && i == 0 ? REG_UNDEF : 0)),
                    operand_reg(from, subreg, 0));
    }
}

static bool lists_allocatable_live_in(Function *fn, const Block *block)
{
    for (unsigned i = 0; i < block->head->live_in_count; i++) {
        Reg reg = block->head->live_ins[i].reg;
        if (reg_is_physical(reg) && reg != REG_SCC && !live_is_reserved(fn, reg))
            return true;
    }
    return false;
}

/* What would make LLVM's verifier refuse the function once it has its first PHI, or NULL. */
static const char *objection_to_phis(Function *fn)
{
    bool has_live_ins = false;
    FOR_BLOCKS (block, fn) {
        if (block->first && instr_is_phi(block->first))
            return NULL;
        has_live_ins |= block != fn->first && lists_allocatable_live_in(fn, block);
    }
    if (has_live_ins)
        return "lists physical live-ins after its entry block";
    return header_flag(fn, "tracksRegLiveness", false) ? NULL : "lacks tracksRegLiveness";
}

static bool may_insert_phi(Split *split, const Block *block)
{
    Label name = reg_label(split->fn, split->reg);
    if (is_whole_wave(split))
        return split_refuse(split,
                            "%s %s, and its pieces would meet in bb.%u, where a PHI would "
                            "lose the inactive lanes",
                            name.text, split->whole_wave.text, block->head->number);
    const char *objection = objection_to_phis(split->fn);
    return !objection ||
           split_refuse(
               split,
               "its pieces would meet in bb.%u, and LLVM allows no PHI in a function that %s",
               block->head->number, objection);
}

static bool is_worth_doing(const SplitRewrite *rewrite)
{
    Split *split = rewrite->split;
    const Block *meeting = NULL;
    bool separated = false;
    FOR_STRETCHES (segment, &split->interval) {
        if (!meeting && split->ssa && web_needs_phi(rewrite->values, segment))
            meeting = segment->block;
        FOR_CUTS (cut, segment)
            separated |= separates(rewrite, cut);
    }
    if (!separated)
        return split_refuse(split, "its pieces would meet again on a path with no room for a copy, "
                                   "and so would share one register");
    return !meeting || may_insert_phi(split, meeting);
}

/* A piece that no longer has the spills in it must still be known for what it holds. */
static void flag_original(const Split *split)
{
    VRegKind kind = vreg_of(split->fn, split->reg)->kind;
    if (is_whole_wave(split) && !kind.whole_wave) {
        kind.whole_wave = true;
        edit_set_vreg(split->fn, split->reg, kind);
    }
}

bool split_rewrite(Split *split)
{
    bool needs_lanes = reg_banks(split->fn, split->reg) != BANK_SGPR && !is_whole_wave(split);
    if (needs_lanes && !split_keeps_lanes(&split->interval, &split->refusal))
        return false;
    g_autoptr(GArray) values = web_build(&split->interval, split->ssa);
    SplitRewrite rewrite = {split, split->fn, values};
    if (!is_worth_doing(&rewrite))
        return false;

    flag_original(split);
    name_pieces(&rewrite);
    rename_debug_uses(&rewrite);
    FOR_STRETCHES (segment, &split->interval) {
        FOR_CUTS (cut, segment)
            if (separates(&rewrite, cut))
                insert_copies(&rewrite, cut);
        if (split->ssa && web_needs_phi(values, segment))
            insert_phi(&rewrite, segment);
    }
    rename_accesses(&rewrite);
    return true;
}

static Label list_new_regs(const Split *split)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(split->new_regs->len, MAX_LISTED_REGS); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "",
                               reg_label(split->fn, g_array_index(split->new_regs, Reg, i)).text);
    if (split->new_regs->len > MAX_LISTED_REGS)
        g_string_append_printf(list, " and %u more", split->new_regs->len - MAX_LISTED_REGS);
    return label_printf("%s", list->str);
}

Label split_summary(const Split *split)
{
    return label_printf("%s -> %s", reg_label(split->fn, split->reg).text,
                        list_new_regs(split).text);
}

void split_explain(const Split *split, GString *out)
{
    Label name = reg_label(split->fn, split->reg);
    unsigned copies = split->copies->len;
    g_string_append_printf(out, " It goes on as %s through %u %s%s", list_new_regs(split).text,
                           copies, opcode_name(split->opcode), copies == 1 ? "" : "s");
    if (split->phi_count)
        g_string_append_printf(out, ", with %u PHI%s to keep SSA form", split->phi_count,
                               split->phi_count == 1 ? "" : "s");
    g_string_append_printf(out, ".%s", split->remarks->str);
    if (is_whole_wave(split))
        g_string_append_printf(out, " %s %s, so every piece is flagged WWM_REG.", name.text,
                               split->whole_wave.text);
}
