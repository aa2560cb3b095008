/* The dataflow problem for one register. First the parts that are read later spread backwards from
 * each use, until a def ends them. Then the parts that hold a value spread forwards from each def,
 * but only through blocks that need them. A part is live where both hold. Each is a worklist that
 * only adds bits, so it ends, and it visits only the blocks that the register is needed in.
 *
 * The result is stored as runs of consecutive blocks with the same masks, so a long live range
 * takes little room. */
#include "analysis/live/flow.h"

#include "analysis/live/regions.h"

/* Scanning a stretch of blocks beats sorting the ones in use when they are this dense. */
enum { DENSE_RATIO = 8 };
/* With fewer blocks, finding the regions costs more than skipping them saves. */
enum { FEWEST_FOR_REGIONS = 8 };

typedef struct BlockState {
    PartMask ends, defines;
    PartMask needed_in, needed_out, live_in;
    unsigned region_end; /* the block after a skipped region that follows it, or 0 */
    bool used, accessed, waiting;
} BlockState;

/* Every state is zero between calls. */
typedef struct Flow {
    BlockState *states;
    unsigned *used, used_count;
    unsigned *waiting, waiting_count;
    BlockRun *runs;
} Flow;

Flow *flow_new(unsigned block_count)
{
    Flow *flow = g_new0(Flow, 1);
    flow->states = g_new0(BlockState, block_count);
    flow->used = g_new(unsigned, block_count);
    flow->waiting = g_new(unsigned, block_count);
    flow->runs = g_new(BlockRun, block_count + 1);
    return flow;
}

void flow_free(Flow *flow)
{
    g_free(flow->states);
    g_free(flow->used);
    g_free(flow->waiting);
    g_free(flow->runs);
    g_free(flow);
}

static BlockState *use_state(Flow *flow, unsigned block)
{
    BlockState *state = &flow->states[block];
    if (!state->used)
        flow->used[flow->used_count++] = block;
    state->used = true;
    return state;
}

static void clear_states(Flow *flow)
{
    while (flow->used_count)
        flow->states[flow->used[--flow->used_count]] = (BlockState){0};
}

static void push(Flow *flow, unsigned block)
{
    if (!flow->states[block].waiting)
        flow->waiting[flow->waiting_count++] = block;
    flow->states[block].waiting = true;
}

static unsigned pop(Flow *flow)
{
    unsigned block = flow->waiting[--flow->waiting_count];
    flow->states[block].waiting = false;
    return block;
}

static void seed(Flow *flow, const Range *range)
{
    for (unsigned i = 0; i < range->count; i++) {
        const RangeAccess *access = range_access(range, i);
        BlockState *state = use_state(flow, access->block);
        bool first = !state->accessed;
        state->accessed = true;
        state->ends = access->ended_behind;
        state->defines = access->defined_behind;
        if (first && (state->needed_in = access->read_ahead & range->all))
            push(flow, access->block);
    }
}

/* The far end of the longest region beside a block that has no access in it; or NO_POSITION. */
static unsigned find_region_end(Graph *graph, const Range *range, unsigned block, bool forward)
{
    if (graph->count < FEWEST_FOR_REGIONS)
        return NO_POSITION;
    unsigned index = range_block_start(range, block + forward).index;
    unsigned limit = forward
                         ? (index < range->count ? range_access(range, index)->block : graph->count)
                         : (index ? range_access(range, index - 1)->block : 0);
    unsigned end = regions_far_end(graph, block, limit);
    return end > block + 1 || end + 1 < block ? end : NO_POSITION;
}

/* Where an edge leads once the region that it enters is skipped. */
static unsigned follow_link(const Links *links, unsigned index, unsigned block, unsigned region_end)
{
    return region_end == NO_POSITION || links->positions[index] == block ? links->positions[index]
                                                                         : region_end;
}

static void spread_needs(Flow *flow, Graph *graph, const Range *range)
{
    while (flow->waiting_count) {
        unsigned block = pop(flow);
        PartMask needed = flow->states[block].needed_in;
        const Links *from = &graph->predecessors[block];
        unsigned region_end = block && !flow->states[block - 1].accessed
                                  ? find_region_end(graph, range, block, false)
                                  : NO_POSITION;
        if (region_end != NO_POSITION)
            use_state(flow, region_end)->region_end = block;
        for (unsigned i = 0; i < from->count; i++) {
            unsigned source = follow_link(from, i, block, region_end);
            BlockState *state = use_state(flow, source);
            PartMask fresh = needed & ~state->ends & ~state->needed_in;
            state->needed_out |= needed;
            state->needed_in |= fresh;
            if (fresh)
                push(flow, source);
        }
    }
}

static PartMask live_out(const BlockState *state)
{
    return state->needed_out & (state->defines | (state->live_in & ~state->ends));
}

/* A value matters only where it is needed, so it is not followed into other blocks. */
static void spread_values(Flow *flow, const Graph *graph)
{
    for (unsigned i = 0; i < flow->used_count; i++)
        if (live_out(&flow->states[flow->used[i]]))
            push(flow, flow->used[i]);
    while (flow->waiting_count) {
        unsigned block = pop(flow);
        PartMask live = live_out(&flow->states[block]);
        const Links *to = &graph->successors[block];
        for (unsigned i = 0; i < to->count; i++) {
            unsigned target =
                follow_link(to, i, block, flow->states[block].region_end ?: NO_POSITION);
            BlockState *state = &flow->states[target];
            PartMask fresh = live & state->needed_in & ~state->live_in;
            state->live_in |= fresh;
            if (fresh)
                push(flow, target);
        }
    }
}

static int compare_positions(const void *a, const void *b)
{
    return (int)*(const unsigned *)a - (int)*(const unsigned *)b;
}

static void sort_used(Flow *flow)
{
    unsigned low = UINT_MAX, high = 0, count = flow->used_count;
    for (unsigned i = 0; i < count; i++) {
        low = MIN(low, flow->used[i]);
        high = MAX(high, flow->used[i]);
    }
    if ((high - low) / DENSE_RATIO >= count) {
        qsort(flow->used, count, sizeof(unsigned), compare_positions);
        return;
    }
    for (unsigned block = low, i = 0; block <= high; block++)
        if (flow->states[block].used)
            flow->used[i++] = block;
}

/* Only blocks that change nothing share a run, so that pressure changes only where one starts. */
static void add_run(BlockRun *runs, unsigned *count, BlockRun run)
{
    BlockRun last = *count ? runs[*count - 1] : (BlockRun){0};
    if (run.needed_out != last.needed_out || run.live_in != last.live_in ||
        run.live_out != last.live_out || run.live_in != run.live_out)
        runs[(*count)++] = run;
}

static void record_runs(Flow *flow, Range *range)
{
    unsigned count = 0;
    sort_used(flow);
    for (unsigned i = 0; i < flow->used_count; i++) {
        unsigned block = flow->used[i];
        const BlockState *state = &flow->states[block];
        BlockRun run = {block, state->needed_out, state->live_in, live_out(state)};
        if (range->always_defined)
            run = (BlockRun){block, state->needed_out, state->needed_in, state->needed_out};
        add_run(flow->runs, &count, run);
        PartMask beyond = state->region_end ? flow->states[state->region_end].needed_in : 0;
        if (i + 1 == flow->used_count || flow->used[i + 1] != block + 1)
            add_run(flow->runs, &count,
                    (BlockRun){block + 1, beyond, beyond & run.live_out, beyond & run.live_out});
    }
    range->runs = g_memdup2(flow->runs, count * sizeof(BlockRun));
    range->run_count = count;
}

void flow_solve(RangeContext *context, Range *range)
{
    Flow *flow = context->flow;
    g_clear_pointer(&range->runs, g_free);
    range->run_count = 0;
    seed(flow, range);
    if (flow->waiting_count) {
        spread_needs(flow, context->graph, range);
        spread_values(flow, context->graph);
        record_runs(flow, range);
    }
    clear_states(flow);
    range->solved = true;
}

const BlockRun *flow_run(const Range *range, unsigned block)
{
    static const BlockRun none;
    unsigned low = 0, high = range->run_count;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (range->runs[middle].first <= block)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &range->runs[low - 1] : &none;
}

bool flow_survives(RangeContext *context, const Range *range, unsigned block, LiveEffect before,
                   LiveEffect after)
{
    const BlockRun *run = flow_run(range, block);
    PartMask was_needed = (before.reads | (run->needed_out & ~before.ends)) & range->all;
    PartMask needed = (after.reads | (run->needed_out & ~after.ends)) & range->all;
    PartMask live = run->needed_out & (after.defines | (run->live_in & ~after.ends));
    if (needed != was_needed || (live != run->live_out && !range->always_defined))
        return false;
    if (!context->graph->may_cycle[block])
        return true;
    /* Round a cycle, a part can keep itself needed or defined after its use or def has gone. */
    PartMask unread = needed & before.reads & ~after.reads;
    PartMask redefined = (before.ends ^ after.ends) | (before.defines ^ after.defines);
    if (redefined & run->needed_out)
        return false;
    Spot start = range_block_start(range, block);
    return !unread || flow_search(context, range, start, unread, TOWARDS_USES).parts == unread;
}

/* Follows parts through the rest of a block, and returns those that come out at its edge. */
static PartMask search_block(const Range *range, Spot spot, PartMask parts, Direction direction,
                             Finding *finding)
{
    bool forward = direction == TOWARDS_USES;
    while ((parts &= ~finding->parts)) {
        const RangeAccess *access = forward ? range_ahead(range, spot) : range_behind(range, spot);
        if (!access)
            break;
        PartMask found = parts & (forward ? access->effect.reads : access->effect.defines);
        if (direction == TOWARDS_WRITES && !access->instr && access->block)
            found = 0;
        if (found && !finding->nearest)
            finding->nearest = access;
        finding->parts |= found;
        parts &= ~access->effect.ends;
        spot.index = forward ? spot.index + 1 : spot.index - 1;
    }
    return parts;
}

typedef struct SearchFront {
    Spot spot;
    PartMask parts;
} SearchFront;

/* Breadth first. A state's needed_in holds the parts that have been followed into its block.
 * Where the runs say that no use lies ahead, none is looked for. */
Finding flow_search(RangeContext *context, const Range *range, Spot spot, PartMask parts,
                    Direction direction)
{
    Graph *graph = context->graph;
    bool forward = direction == TOWARDS_USES;
    g_autoptr(GArray) leads = g_array_new(false, false, sizeof(SearchFront));
    Finding finding = {0};
    g_array_append_vals(leads, &(SearchFront){spot, parts}, 1);
    for (unsigned next = 0; next < leads->len && finding.parts != parts; next++) {
        SearchFront lead = g_array_index(leads, SearchFront, next);
        PartMask open = search_block(range, lead.spot, lead.parts, direction, &finding);
        if (forward && range->solved)
            open &= flow_run(range, lead.spot.block)->needed_out;
        const Links *links = &(forward ? graph->successors : graph->predecessors)[lead.spot.block];
        unsigned region_end =
            open ? find_region_end(graph, range, lead.spot.block, forward) : NO_POSITION;
        for (unsigned i = 0; open && i < links->count; i++) {
            unsigned block = follow_link(links, i, lead.spot.block, region_end);
            BlockState *state = use_state(context->flow, block);
            Spot edge = {block, range_block_start(range, forward ? block : block + 1).index};
            if (open & ~state->needed_in)
                g_array_append_vals(leads, &(SearchFront){edge, open & ~state->needed_in}, 1);
            state->needed_in |= open;
        }
    }
    clear_states(context->flow);
    return finding;
}
