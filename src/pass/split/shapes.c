/* Where the cuts go for each shape of split. */
#include "analysis/exec/lanes.h"
#include "analysis/exec/whole_wave.h"
#include "analysis/live/liveness.h"
#include "pass/split/split.h"
#include "text/header.h"

static bool is_vector(const Split *split)
{
    return reg_banks(split->fn, split->reg) != BANK_SGPR;
}

static Opcode copy_opcode(const Split *split, const Switches *switches)
{
    if (!is_vector(split))
        return OP_COPY;
    if (!switches->split_with_wwm_copy)
        return OP_PRED_COPY;
    return *split->whole_wave.text ? OP_WWM_COPY : OP_COPY;
}

bool split_begin(Split *split, Function *fn, Reg reg, const Switches *switches)
{
    *split = (Split){.fn = fn, .reg = reg, .ssa = header_flag(fn, "isSSA", true) && cfg_is_ssa(fn)};
    Label name = reg_label(fn, reg);
    if (!reg_is_virtual(reg))
        return split_refuse(split, "%s is not a virtual register", name.text);
    RegClass rc = reg_class(fn, reg);
    if (rc == NO_CLASS || class_is_generic(rc))
        return split_refuse(split, "%s has no register class yet", name.text);
    if (!class_is_known(rc))
        return split_refuse(split, "the target table lacks %s, the class of %s", class_name(rc),
                            name.text);
    if (rc == CLASS_vreg_1)
        return split_refuse(split, "%s is a vreg_1, which is not yet a lane mask", name.text);

    const char *whole_wave = is_vector(split) ? whole_wave_reason(fn, reg) : NULL;
    split->whole_wave = label_printf("%s", whole_wave ? whole_wave : "");
    split->opcode = copy_opcode(split, switches);
    split->new_regs = g_array_new(false, false, sizeof(Reg));
    split->copies = g_ptr_array_new();
    split->remarks = g_string_new(NULL);
    interval_init(&split->interval, fn, reg, whole_wave && !split->ssa);
    return true;
}

void split_clear(Split *split)
{
    interval_clear(&split->interval);
    g_clear_pointer(&split->new_regs, g_array_unref);
    g_clear_pointer(&split->copies, g_ptr_array_unref);
    if (split->remarks)
        g_string_free(g_steal_pointer(&split->remarks), true);
}

/* The nearest place to a point at which a copy may stand. A scalar one needs no lanes, but even so
 * stays below the restore unless asked otherwise: LLVM looks for that at the top of the block. */
static Cut place_cut(const Split *split, const ExecWindow *window, Point wanted)
{
    Block *block = wanted.block;
    Point top = window->top, bottom = window->bottom;
    if (!is_vector(split)) {
        Point first = {block, block_first_after_phis(block)};
        top = point_order(wanted) > point_order(first) ? first : top;
        bottom.before = block_first_terminator(block);
    }
    Cut cut = {.point = point_order(wanted) > point_order(bottom) ? bottom : wanted};
    if (cut.point.before)
        cut.point = point_before_bundle(cut.point.before);
    if (point_order(cut.point) < point_order(top)) {
        cut.point = top;
        cut.restore = is_vector(split) ? window->restore : NULL;
    }
    return cut;
}

/* An SI_ELSE takes effect at the top of its block, so its mask cannot be copied there either. */
static bool lacks_room(const Split *split, Block *block)
{
    const Instr *closer = lanes_window(split->fn, block).closer;
    return closer &&
           (is_vector(split) || (closer->opcode == OP_SI_ELSE && instr_reads(closer, split->reg)));
}

/* Cuts must be added down the block. One that cannot be made leaves its reason as the refusal. */
static bool add_cut(Split *split, Point wanted)
{
    Block *block = wanted.block;
    LiveSegment *segment = interval_segment(&split->interval, block);
    ExecWindow window = lanes_window(split->fn, block);
    if (lacks_room(split, block) && !is_vector(split))
        return split_refuse(split,
                            "the SI_ELSE of bb.%u is lowered at the top of the block, so its mask "
                            "must be ready there",
                            block->head->number);
    if (lacks_room(split, block))
        return split_refuse(split,
                            "a vector copy must come after the restore of exec, but in bb.%u "
                            "that is the terminator %s",
                            block->head->number, opcode_name(window.closer->opcode));

    Cut cut = place_cut(split, &window, wanted);
    cut.parts = segment ? live_parts(split->fn, split->reg, cut.point) : 0;
    if (!cut.parts)
        return split_refuse(split, "%s is not live %s", reg_label(split->fn, split->reg).text,
                            cut.restore ? "below the block's restore of exec" : "there");
    if (!segment->cut_count ||
        point_order(segment->cuts[segment->cut_count - 1].point) < point_order(cut.point))
        segment->cuts[segment->cut_count++] = cut;
    return true;
}

bool split_at(Split *split, Point point)
{
    interval_spread(&split->interval, NULL);
    if (!add_cut(split, point))
        return false;
    if (split_rewrite(split))
        return true;
    /* The two pieces may meet again further on, which a copy back prevents. */
    Label first_refusal = split->refusal;
    if (add_cut(split, point_at_end(point.block)) && split_rewrite(split)) {
        g_string_append_printf(split->remarks,
                               " The value is copied back at the end of bb.%u, since the pieces "
                               "would otherwise meet again.",
                               point.block->head->number);
        return true;
    }
    split->refusal = first_refusal;
    return false;
}

bool split_between(Split *split, Point from, Point to)
{
    interval_spread(&split->interval, NULL);
    unsigned made = add_cut(split, from);
    made += add_cut(split, to);
    if (!made && !lacks_room(split, from.block))
        return split_refuse(split, "%s is live neither before nor after those instructions",
                            reg_label(split->fn, split->reg).text);
    return made && split_rewrite(split);
}

bool split_around_block(Split *split, Block *block)
{
    return split_between(split, point_at_start(block), point_at_end(block));
}

static void mark_side(bool *side, LiveSegment *segment, GPtrArray *work)
{
    if (!*side)
        g_ptr_array_add(work, segment);
    *side = true;
}

static void spread_over_edges(const LiveSegment *segment, GPtrArray *work)
{
    if (segment->enters_inside)
        FOR_ENTRIES (entry, segment)
            mark_side(&entry->from->leaves_inside, entry->from, work);
    if (segment->leaves_inside)
        FOR_EXITS (exit, segment)
            mark_side(&exit->to->enters_inside, exit->to, work);
}

/* No edge is split, so the two ends of each must agree on which piece it carries. That can draw in
 * more edges, and any block that has no room for a copy. */
static void settle_edges(Split *split)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    FOR_STRETCHES (segment, &split->interval)
        if (segment->in_region)
            g_ptr_array_add(work, segment);
    while (work->len) {
        LiveSegment *segment = g_ptr_array_steal_index_fast(work, work->len - 1);
        if (!segment->in_region && lacks_room(split, segment->block))
            segment->in_region = true;
        segment->enters_inside |= segment->in_region;
        segment->leaves_inside |= segment->in_region;
        spread_over_edges(segment, work);
    }
}

/* Isolates the segments that are marked in_region. */
static bool split_around_region(Split *split, const char *what)
{
    settle_edges(split);
    unsigned made = 0;
    FOR_STRETCHES (segment, &split->interval) {
        if (segment->in_region ||
            (segment->enters_inside && segment->leaves_inside && !segment->access_count))
            continue;
        if (segment->enters_inside)
            made += add_cut(split, point_at_start(segment->block));
        if (segment->leaves_inside)
            made += add_cut(split, point_at_end(segment->block));
    }
    if (!made)
        return split_refuse(split,
                            "%s is not live at any place for a copy on the way into or out of %s",
                            reg_label(split->fn, split->reg).text, what);
    return split_rewrite(split);
}

bool split_around_loop(Split *split, const Loop *loop)
{
    interval_spread(&split->interval,
                    interval_is_accessed_in(&split->interval, loop) ? NULL : loop);
    FOR_STRETCHES (segment, &split->interval)
        segment->in_region = cfg_loop_contains(split->fn, loop, segment->block);
    return split_around_region(split, "the loop");
}

static void add_if_idle(LiveSegment *segment, GPtrArray *region)
{
    if (segment && !segment->access_count)
        mark_side(&segment->in_region, segment, region);
}

bool split_around_idle_region(Split *split, Block *block, unsigned *block_count)
{
    g_autoptr(GPtrArray) region = g_ptr_array_new();
    interval_spread(&split->interval, NULL);
    add_if_idle(interval_segment(&split->interval, block), region);
    for (unsigned i = 0; i < region->len; i++) {
        const LiveSegment *segment = region->pdata[i];
        FOR_ENTRIES (entry, segment)
            add_if_idle(entry->from, region);
        FOR_EXITS (exit, segment)
            add_if_idle(exit->to, region);
    }
    *block_count = region->len;
    return split_around_region(split, "the blocks where it is idle");
}
