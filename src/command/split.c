/* The split command: one live range, cut where the user says. */
#include "pass/split/split.h"
#include "analysis/live/liveness.h"
#include "command/groups.h"
#include "session/place.h"
#include "text/read/read.h"

static bool refuse(const Split *split, GError **error)
{
    return diag_fail(error, "cannot split %s: %s", reg_label(split->fn, split->reg).text,
                     split->refusal.text);
}

static bool cut_at(Split *split, Point point, GString *reason, GError **error)
{
    /* The cursor is often on the def, and nothing is live above that. */
    if (point.before && instr_writes(point.before, split->reg) &&
        !live_parts(split->fn, split->reg, point)) {
        g_string_append_printf(reason, "after its def at line %u.", point.before->line);
        point = point_after_bundle(point.before);
    } else if (point.before && point.before->prev) {
        g_string_append_printf(reason, "at line %u.", point.before->line);
    } else {
        g_string_append_printf(reason, "at the top of bb.%u.", point.block->head->number);
    }
    return split_at(split, point) || refuse(split, error);
}

static bool cut_around_run(const Call *call, Split *split, Instr *first, const char *last_word,
                           GString *reason, GError **error)
{
    Instr *last = last_word ? place_find(call, last_word, error) : first;
    if (!last)
        return false;
    if (last->block != first->block || instr_precedes(last, first))
        return diag_fail(error, "line %u does not follow line %u in its block", last->line,
                         first->line);
    if (last == first)
        g_string_append_printf(reason, "around line %u.", first->line);
    else
        g_string_append_printf(reason, "around lines %u to %u.", first->line, last->line);
    return split_between(split, point_before(first), point_after_bundle(last)) ||
           refuse(split, error);
}

static bool cut_around_loop(Split *split, const Block *block, GString *reason, GError **error)
{
    const Loop *loop = cfg_loop_of(split->fn, block);
    if (!loop)
        return diag_fail(error, "bb.%u is in no loop", block->head->number);
    g_string_append_printf(reason, "around the loop at bb.%u.", loop->header->head->number);
    return split_around_loop(split, loop) || refuse(split, error);
}

static bool cut(const Call *call, Split *split, GString *reason, GError **error)
{
    static const char *const shapes[] = {"at", "around", "loop", NULL};
    char **words = call->words + 1;
    const char *shape = *words && g_strv_contains(shapes, *words) ? *words++ : "at";
    bool is_run = g_str_equal(shape, "around") && !place_names_block(*words);
    if (g_strv_length(words) > (is_run ? 2 : 1))
        return diag_fail(error, "only 'split REG around FIRST LAST' takes two places");

    Point point;
    if (!place_find_point(call, *words, false, &point, error))
        return false;
    if (is_run)
        return cut_around_run(call, split, point.before, *words ? words[1] : NULL, reason, error);
    if (g_str_equal(shape, "at"))
        return cut_at(split, point, reason, error);
    if (g_str_equal(shape, "loop"))
        return cut_around_loop(split, point.block, reason, error);
    g_string_append_printf(reason, "around bb.%u.", point.block->head->number);
    return split_around_block(split, point.block) || refuse(split, error);
}

static json_t *describe(const Split *split, const char *reason)
{
    json_t *regs = json_array(), *copies = json_array();
    for (unsigned i = 0; i < split->new_regs->len; i++) {
        Reg reg = g_array_index(split->new_regs, Reg, i);
        json_array_append_new(regs, result_string(reg_label(split->fn, reg).text));
    }
    for (unsigned i = 0; i < split->copies->len; i++)
        json_array_append_new(copies, result_instr(split->fn, split->copies->pdata[i]));
    return json_pack("{so so so si}", "reason", result_string(reason), "registers", regs, "copies",
                     copies, "phis", split->phi_count);
}

static json_t *run_split(Call *call, GError **error)
{
    Function *fn = call->fn;
    Session *session = call->session;
    Reg reg;
    if (!parse_reg(fn, call->words[0], &reg, error))
        return NULL;
    g_auto(Split) split;
    if (!split_begin(&split, fn, reg, &session->passes.switches)) {
        refuse(&split, error);
        return NULL;
    }
    g_autoptr(GString) reason = g_string_new(NULL);
    g_string_printf(reason, "%s is split ", reg_label(fn, reg).text);
    if (!cut(call, &split, reason, error))
        return NULL;

    split_explain(&split, reason);
    Instr *focus = split.copies->pdata[0];
    Revision *step = history_commit(fn, "split", split_summary(&split).text, reason->str, focus);
    session->cursor = focus;
    return session_announce_step(session, fn, step, error) ? describe(&split, reason->str) : NULL;
}

static void show_split(const json_t *result, GString *out)
{
    size_t index;
    const json_t *copy;
    g_string_append_printf(out, "%s\n", result_text(result, "reason"));
    json_array_foreach (json_object_get(result, "copies"), index, copy)
        result_show_instr(copy, out);
}

const Command split_commands[] = {
    {
        .name = "split",
        .usage = "REG [at|around|loop] [PLACE...]",
        .summary = "Split a live range",
        .details =
            "Copies the virtual register REG to a new one, which takes over a piece of its range. "
            "PLACE is the cursor unless given.\n\n"
            "With 'at', the default, the piece begins just above PLACE, or just below if PLACE is "
            "the def. With 'around' it is a block (bb.2), one instruction, or the instructions "
            "from a first PLACE to a second. With 'loop' it is the innermost loop that holds "
            "PLACE.\n\n"
            "A vector range gets PRED_COPY (see the switch split.vector-copy) and a scalar one "
            "COPY. Only the live parts of a tuple are copied, SSA form is kept, and a vector copy "
            "moves down past the block's restore of exec. 'run split' chooses the ranges and "
            "places itself. See mirdbg-copies(7).",
        .flags = NEEDS_FUNCTION | EDITS,
        .run = run_split,
        .show = show_split,
    },
    {0},
};
