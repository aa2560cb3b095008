#include "check/proof/execs.h"

static bool is_full(const ValueGraph *graph, uint32_t exec)
{
    return graph_is_constant(graph, graph_exec(graph, exec)->low, UINT32_MAX) &&
           graph_is_constant(graph, graph_exec(graph, exec)->high, UINT32_MAX);
}

/* Each value in the second function is taken for the next one in the first. Either may also switch
 * all lanes on for a while. */
static bool pair_segment(ExecMatch *match, const ValueGraph *before, const LaneSets *sets,
                         const ValueGraph *after, uint32_t index)
{
    const Segment *first = graph_segment(before, index), *second = graph_segment(after, index);
    uint32_t next = first->first_exec + 1, end = first->first_exec + first->exec_count;
    match->lanes[second->first_exec] = lane_sets_of_exec(sets, first->first_exec);
    for (uint32_t exec = second->first_exec + 1; exec < second->first_exec + second->exec_count;
         exec++) {
        match->lanes[exec] = BDD_TRUE;
        if (is_full(after, exec))
            continue;
        while (next < end && is_full(before, next))
            next++;
        if (next == end)
            return false;
        const ExecValue *a = graph_exec(before, next), *b = graph_exec(after, exec);
        MaskPremise premise = {{a->low, a->high}, {b->low, b->high}, index, b};
        g_array_append_val(match->premises, premise);
        match->lanes[exec] = lane_sets_of_exec(sets, next++);
    }
    return !first->successor_count ||
           match->lanes[second->last_exec] == lane_sets_of_exec(sets, first->last_exec);
}

static void note_values(ExecMatch *match, bool is_after, const ValueGraph *graph,
                        const LaneSets *sets)
{
    for (uint32_t exec = 0; exec < graph->execs->len; exec++) {
        TermRef halves[] = {graph_exec(graph, exec)->low, graph_exec(graph, exec)->high};
        for (unsigned half = 0; half < graph->fn->gpu.wave_size / 32; half++)
            *triple_slot(&match->values, is_after, graph_resolve(graph, halves[half]), 0) =
                1 + 2 * lane_sets_of_exec(sets, exec) + half;
    }
}

static int compare_segments(const void *a, const void *b)
{
    return (int)((const MaskPremise *)a)->segment - (int)((const MaskPremise *)b)->segment;
}

bool exec_match_init(ExecMatch *match, ExecPairing pairing, const ValueGraph *before,
                     const LaneSets *sets, const ValueGraph *after)
{
    *match = (ExecMatch){g_new(Bdd, after->execs->len),
                         .premises = g_array_new(false, false, sizeof(MaskPremise))};
    if (pairing == PAIR_IN_ORDER) {
        for (uint32_t index = 0; index < after->segments->len; index++)
            if (!pair_segment(match, before, sets, after, index))
                return false;
        return true;
    }
    LaneSets *own = lane_sets_beside(sets, after, match->premises);
    if (!own)
        return false;
    g_array_sort(match->premises, compare_segments);
    for (uint32_t exec = 0; exec < after->execs->len; exec++)
        match->lanes[exec] = lane_sets_of_exec(own, exec);
    note_values(match, false, before, sets);
    note_values(match, true, after, own);
    lane_sets_free(own);
    return true;
}

void exec_match_clear(ExecMatch *match)
{
    g_free(match->lanes);
    g_array_unref(match->premises);
    triple_table_clear(&match->values);
}

bool exec_match_equates(ExecMatch *match, TermRef a, TermRef b)
{
    uint32_t value = triple_find(&match->values, false, a, 0);
    return value && value == triple_find(&match->values, true, b, 0);
}
