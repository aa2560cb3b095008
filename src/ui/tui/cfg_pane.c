/* The control-flow graph: a row for each block in layout order, indented by loop depth. Edges that
 * go back are drawn on the left and those that skip ahead on the right; a fall into the next block
 * is an arrow after the name. */
#include "analysis/cfg/cfg.h"
#include "ui/tui/tui.h"

enum { UP = 1, DOWN = 2, LEFT = 4, RIGHT = 8, MOST_LANES = 12, MOST_EDGES = 16, MOST_INDENT = 3 };

enum { AHEAD, BACK };

typedef struct DrawnEdge {
    int from, to; /* rows, which may lie outside the pane */
    bool is_near; /* it leaves or enters the cursor's block */
} DrawnEdge;

/* One row of the arcs on one side. Lane 0 is next to the names. */
typedef struct Wiring {
    uint8_t arms[MOST_LANES]; /* RIGHT is away from the names, on either side */
    bool is_near[MOST_LANES];
    bool leaves, enters;
} Wiring;

typedef struct CfgDrawing {
    Function *fn;
    Block *top, *current;
    int rows, name_width;
    GArray *arcs;
    Wiring *sides[2];
    int lanes[2];
} CfgDrawing;

static int row_of(const CfgDrawing *graph, const Block *block)
{
    return (int)cfg_layout_position(graph->fn, block) -
           (int)cfg_layout_position(graph->fn, graph->top);
}

static bool is_in_pane(const CfgDrawing *graph, int y)
{
    return y >= 0 && y < graph->rows;
}

static void add_arc(CfgDrawing *graph, const Block *from, const Block *to)
{
    DrawnEdge arc = {row_of(graph, from), row_of(graph, to),
                     from == graph->current || to == graph->current};
    if (arc.to != arc.from + 1 && from != to)
        g_array_append_val(graph->arcs, arc);
}

static void collect_arcs(CfgDrawing *graph, const Block *block)
{
    BlockList out = cfg_successors(graph->fn, block), in = cfg_predecessors(graph->fn, block);
    for (unsigned i = 0; i < MIN(out.count, MOST_EDGES); i++)
        add_arc(graph, block, out.blocks[i]);
    for (unsigned i = 0; i < MIN(in.count, MOST_EDGES); i++)
        if (!is_in_pane(graph, row_of(graph, in.blocks[i])))
            add_arc(graph, in.blocks[i], block);
}

static int compare_lengths(const void *a, const void *b)
{
    const DrawnEdge *x = a, *y = b;
    return abs(x->to - x->from) - abs(y->to - y->from);
}

static bool lane_is_free(const Wiring *side, int lane, int first, int last)
{
    for (int y = first; y <= last; y++)
        if (side[y].arms[lane] & (UP | DOWN))
            return false;
    return true;
}

static void wire_end(const CfgDrawing *graph, Wiring *side, int y, int lane, bool is_near)
{
    if (!is_in_pane(graph, y))
        return;
    for (int i = 0; i <= lane; i++) {
        side[y].arms[i] |= i < lane ? LEFT | RIGHT : LEFT;
        side[y].is_near[i] |= is_near;
    }
}

/* Short arcs take the inner lanes. One that finds no lane runs off the pane's edge instead.
 * It returns the lane. */
static int wire(const CfgDrawing *graph, DrawnEdge arc, Wiring *side, int lanes)
{
    int low = MIN(arc.from, arc.to), high = MAX(arc.from, arc.to);
    int first = MAX(low, 0), last = MIN(high, graph->rows - 1), lane = 0;
    while (lane < lanes && !lane_is_free(side, lane, first, last))
        lane++;
    for (int y = first; lane < lanes && y <= last; y++) {
        side[y].arms[lane] |= (y > low ? UP : 0) | (y < high ? DOWN : 0);
        side[y].is_near[lane] |= arc.is_near;
    }
    wire_end(graph, side, arc.from, lane, arc.is_near);
    wire_end(graph, side, arc.to, lane, arc.is_near);
    if (is_in_pane(graph, arc.from))
        side[arc.from].leaves = true;
    if (is_in_pane(graph, arc.to))
        side[arc.to].enters = true;
    return lane;
}

static void wire_side(CfgDrawing *graph, int side, int room)
{
    room = CLAMP(room, 1, MOST_LANES - 1);
    /* The left keeps some width, so that the names stay still while the pane scrolls. */
    graph->lanes[side] = MIN(room, 2);
    for (unsigned i = 0; i < graph->arcs->len; i++) {
        DrawnEdge arc = g_array_index(graph->arcs, DrawnEdge, i);
        int lane = (arc.to < arc.from) == side ? wire(graph, arc, graph->sides[side], room) : 0;
        graph->lanes[side] = MAX(graph->lanes[side], MIN(lane + 1, room));
    }
}

static void draw_lane(Pen *pen, const Wiring *wiring, int lane, bool is_mirrored)
{
    static const char *const glyphs[] = {" ", "│", "│", "│", "─", "┘", "┐", "┤",
                                         "─", "└", "┌", "├", "─", "┴", "┬", "┼"};
    unsigned arms = wiring->arms[lane];
    if (is_mirrored)
        arms = (arms & (UP | DOWN)) | (arms & LEFT ? RIGHT : 0) | (arms & RIGHT ? LEFT : 0);
    pen_put(pen, wiring->is_near[lane] ? STYLE_NOTE | A_BOLD : STYLE_FAINT, glyphs[arms]);
}

static void draw_end(Pen *pen, const Wiring *wiring, const char *arrow)
{
    pen_put(pen, wiring->is_near[0] && wiring->arms[0] & LEFT ? STYLE_NOTE | A_BOLD : STYLE_FAINT,
            wiring->enters   ? arrow
            : wiring->leaves ? "─"
                             : " ");
}

static bool falls_through(Function *fn, const Block *block)
{
    BlockList out = cfg_successors(fn, block);
    for (unsigned i = 0; i < MIN(out.count, MOST_EDGES); i++)
        if (out.blocks[i] == block->next)
            return true;
    return false;
}

/* With its loop bars, its marks and an arrowhead. */
static int name_width(Function *fn, const Block *block)
{
    const Loop *loop = cfg_loop_of(fn, block);
    return snprintf(NULL, 0, "bb.%u", block->head->number) + falls_through(fn, block) + 1 +
           (loop ? MIN((int)loop->depth, MOST_INDENT) + (loop->header == block) : 0);
}

static void draw_block(Tui *tui, const CfgDrawing *graph, Pen *pen, Block *block, int y)
{
    for (int lane = graph->lanes[BACK]; lane-- > 0;)
        draw_lane(pen, &graph->sides[BACK][y], lane, true);
    draw_end(pen, &graph->sides[BACK][y], "▸");

    const Loop *loop = cfg_loop_of(graph->fn, block);
    int end = pen->x + graph->name_width;
    pen_fill(pen, STYLE_VGPR, "║", pen->x + MIN(loop ? loop->depth : 0, MOST_INDENT));
    Style style = block == graph->current              ? A_REVERSE | A_BOLD
                  : cfg_is_reachable(graph->fn, block) ? STYLE_PLAIN
                                                       : STYLE_FAINT;
    pen_printf(pen, style, "bb.%u", block->head->number);
    pen_put(pen, STYLE_VGPR | A_BOLD, loop && loop->header == block ? "↻" : "");
    pen_put(pen, STYLE_FAINT, falls_through(graph->fn, block) ? "↓" : "");
    const Wiring *ahead = &graph->sides[AHEAD][y];
    draw_end(pen, ahead, "◂");
    while (pen->x < MIN(end, pen->right))
        draw_end(pen, ahead, "─");

    for (int lane = 0; lane < graph->lanes[AHEAD]; lane++)
        draw_lane(pen, &graph->sides[AHEAD][y], lane, false);
    pen->x = pen->right;
    mouse_add_spot(tui, pen, pen->left)->row = row_of_label(block);
}

static void draw(Tui *tui, Rect area)
{
    Function *fn = tui->view.fn;
    Block *current = tui->view.cursor.row.block;
    if (!current || area.height == 0)
        return;
    int total = cfg_layout_position(fn, fn->last) + 1, position = cfg_layout_position(fn, current);
    CfgDrawing graph = {fn, current, current, .rows = MIN(area.height, total)};
    for (int first = CLAMP(position - graph.rows / 2, 0, total - graph.rows); position > first;
         position--)
        graph.top = graph.top->prev;

    g_autoptr(GArray) arcs = graph.arcs = g_array_new(false, false, sizeof(DrawnEdge));
    g_autofree Wiring *wirings = g_new0(Wiring, 2 * graph.rows);
    graph.sides[AHEAD] = wirings;
    graph.sides[BACK] = wirings + graph.rows;
    Block *block = graph.top;
    for (int y = 0; y < graph.rows; y++, block = block->next) {
        collect_arcs(&graph, block);
        graph.name_width = MAX(graph.name_width, name_width(fn, block));
    }
    g_array_sort(arcs, compare_lengths);
    int room = area.width - graph.name_width - 1;
    wire_side(&graph, BACK, room / 2);
    wire_side(&graph, AHEAD, room - graph.lanes[BACK]);
    block = graph.top;
    for (int y = 0; y < graph.rows; y++, block = block->next) {
        Pen pen = pen_at(area, y);
        draw_block(tui, &graph, &pen, block, y);
    }
}

/* Sideways it follows an edge, by choice one that moving up or down would not. */
static Block *across_edge(Function *fn, Block *block, bool backwards)
{
    BlockList list = (backwards ? cfg_predecessors : cfg_successors)(fn, block);
    for (unsigned i = 0; i < list.count; i++)
        if (list.blocks[i] != block && list.blocks[i] != (backwards ? block->prev : block->next))
            return list.blocks[i];
    return list.count ? list.blocks[0] : block;
}

static void move_cursor(Tui *tui, Motion motion, int rows)
{
    Block *block = tui->view.cursor.row.block;
    if (!block)
        return;
    if (rows == 0)
        block = across_edge(tui->view.fn, block, motion == MOTION_LEFT);
    for (; rows < 0 && block->prev; rows++)
        block = block->prev;
    for (; rows > 0 && block->next; rows--)
        block = block->next;
    view_jump(&tui->view, row_of_label(block), 0);
}

const Pane cfg_pane = {draw, move_cursor};
