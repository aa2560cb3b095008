/* The lanes of a `wave` run: exec, one register across them, and one lane in detail. */
#include "command/wave/wave.h"
#include "ui/tui/immediate.h"
#include "ui/tui/tui.h"

enum { INDEX_WIDTH = 4, MOST_OPERANDS = 6, EXEC_GROUP = 8, LEAST_PER_ROW = 4 };

Instr *lanes_next_instr(const Tui *tui)
{
    WaveView wave;
    return wave_view(tui->session, tui->view.fn, &wave) ? wave.next : NULL;
}

void lanes_notice_run(Tui *tui)
{
    WaveView wave = {0};
    bool runs = tui->view.fn && wave_view(tui->session, tui->view.fn, &wave);
    tui->is_open[PANE_LANES] = runs;
    tui->newest = PANE_LANES;
    if (wave.witness && wave.witness != tui->witness)
        tui->lane = wave.lane;
    tui->witness = wave.witness;
}

static bool has_lane(LaneMask mask, unsigned lane)
{
    return mask >> lane & 1;
}

static Label value_label(const Tui *tui, const WaveLanes *lanes, unsigned lane)
{
    uint32_t bits = lanes->values[lane];
    if (has_lane(lanes->undefined, lane))
        return (Label){"?"};
    switch (tui->view.settings.values) {
    case VALUES_INT: return label_printf("%d", (int32_t)bits);
    case VALUES_FLOAT: return label_printf("%.4g", immediate_as_single(bits));
    default: return label_printf("%x", bits);
    }
}

/* Of a tuple, the first dword that the operand names. */
static bool read_operand(const Tui *tui, const Operand *op, WaveLanes *lanes)
{
    return op && operand_is_reg(op) && op->reg &&
           wave_lanes(tui->session, tui->view.fn, op->reg, subreg_first(op->subreg) / 2, lanes);
}

static void draw_exec(Tui *tui, Pen pen, const WaveView *wave)
{
    pen_put(&pen, STYLE_FAINT, " exec");
    for (unsigned lane = 0; lane < wave->wave_size; lane++) {
        bool is_active = has_lane(wave->exec, lane);
        pen.x += lane % EXEC_GROUP == 0;
        pen_put(&pen,
                lane == tui->lane ? A_REVERSE | A_BOLD
                : is_active       ? STYLE_GOOD
                                  : STYLE_FAINT,
                is_active ? "1" : "0");
        mouse_add_button(tui, &pen, pen.x - 1, label_printf("lane %u", lane));
    }
    pen_put_right(&pen, STYLE_FAINT,
                  wave->next ? label_printf(" before line %u ", wave->next->line).text : " ended ");
}

static void draw_lane_operand(const Tui *tui, Pen *pen, const Operand *op)
{
    WaveLanes lanes;
    if (op->flags & REG_IMPLICIT || !read_operand(tui, op, &lanes))
        return;
    unsigned lane = tui->lane;
    pen_printf(pen, STYLE_PLAIN, "  %s=", operand_label(tui->view.fn, op).text);
    if (has_lane(lanes.undefined, lane))
        pen_put(pen, STYLE_BAD | A_BOLD, "undefined");
    else
        pen_printf(pen, A_BOLD, "%s%s", tui->view.settings.values == VALUES_HEX ? "0x" : "",
                   value_label(tui, &lanes, lane).text);
    if (lanes.spilled[lane])
        pen_printf(pen, STYLE_SGPR, " (spill of %s)",
                   reg_label(tui->view.fn, lanes.spilled[lane]).text);
    else if (lanes.writers[lane])
        pen_printf(pen, STYLE_FAINT, " (line %u)", lanes.writers[lane]->line);
}

static void draw_lane(const Tui *tui, Pen pen, const WaveView *wave)
{
    pen_printf(&pen, A_BOLD, " lane %u, %s:", tui->lane,
               has_lane(wave->exec, tui->lane) ? "active" : "inactive");
    const Instr *mi = tui->view.cursor.row.instr;
    for (int i = 0; mi && i < MIN(mi->count, MOST_OPERANDS); i++)
        draw_lane_operand(tui, &pen, &mi->operands[i]);
    pen_finish(&pen);
}

static void draw_legend(const Tui *tui, Pen pen, const WaveView *wave, const WaveLanes *lanes)
{
    pen_printf(&pen, A_BOLD, " %s", operand_label(tui->view.fn, view_operand(&tui->view)).text);
    if (lanes->scalar) {
        pen_printf(&pen, STYLE_PLAIN, " is %s in every lane", value_label(tui, lanes, 0).text);
        return;
    }
    for (unsigned lane = 0; lane < wave->wave_size; lane++)
        if (lanes->spilled[lane])
            pen_printf(&pen, STYLE_SGPR, " %u:%s", lane,
                       reg_label(tui->view.fn, lanes->spilled[lane]).text);
    if (!pen_put_right(&pen, STYLE_FAINT, "  * inactive  ? undefined "))
        pen_finish(&pen);
}

/* A lane that holds a spilled SGPR shows its name. */
static Label cell_label(const Tui *tui, const WaveLanes *lanes, unsigned lane)
{
    return lanes->spilled[lane] ? reg_label(tui->view.fn, lanes->spilled[lane])
                                : value_label(tui, lanes, lane);
}

static void draw_cell(Tui *tui, Pen *pen, const WaveView *wave, const WaveLanes *lanes,
                      unsigned lane, int width)
{
    bool is_active = has_lane(wave->exec, lane);
    Label text = cell_label(tui, lanes, lane);
    Style style = lanes->spilled[lane] ? STYLE_SGPR : is_active ? STYLE_PLAIN : STYLE_FAINT;
    int left = pen->x;
    pen->x += width - 1 - (int)strlen(text.text);
    pen_printf(pen, lane == tui->lane ? A_REVERSE | A_BOLD : style, "%s%c", text.text,
               is_active ? ' ' : '*');
    mouse_add_button(tui, pen, left, label_printf("lane %u", lane));
}

static void draw_grid(Tui *tui, Rect area, const WaveView *wave, const WaveLanes *lanes)
{
    int width = 0, per_row = wave->wave_size;
    for (unsigned lane = 0; lane < wave->wave_size; lane++)
        width = MAX(width, 1 + (int)strlen(cell_label(tui, lanes, lane).text));
    while (per_row > LEAST_PER_ROW && (INDEX_WIDTH + per_row * width > area.width ||
                                       (int)wave->wave_size / per_row * 2 <= area.height))
        per_row /= 2;
    width += INDEX_WIDTH + per_row * (width + 1) <= area.width;
    int rows = wave->wave_size / per_row;
    int first = MAX(MIN((int)tui->lane / per_row - area.height / 2, rows - area.height), 0);
    for (int y = first; y < MIN(rows, first + area.height); y++) {
        Pen pen = pen_at(area, y - first);
        pen_printf(&pen, STYLE_FAINT, "%*d:", INDEX_WIDTH - 1, y * per_row);
        for (int x = 0; x < per_row; x++)
            draw_cell(tui, &pen, wave, lanes, y * per_row + x, width);
    }
}

static void draw(Tui *tui, Rect area)
{
    enum { EXEC_ROW, LANE_ROW, LEGEND_ROW, GRID_ROW };
    WaveView wave;
    WaveLanes lanes;
    if (!wave_view(tui->session, tui->view.fn, &wave)) {
        Pen pen = pen_at(area, 0);
        pen_put(&pen, STYLE_FAINT,
                " No wave is running in this state: try `wave start` or `wave witness`.");
        return;
    }
    tui->lane = MIN(tui->lane, wave.wave_size - 1);
    draw_exec(tui, pen_at(area, EXEC_ROW), &wave);
    draw_lane(tui, screen_pen(tui, area, LANE_ROW), &wave);
    if (!read_operand(tui, view_operand(&tui->view), &lanes))
        return;
    draw_legend(tui, screen_pen(tui, area, LEGEND_ROW), &wave, &lanes);
    if (!lanes.scalar)
        draw_grid(tui, (Rect){area.top + GRID_ROW, area.left, area.height - GRID_ROW, area.width},
                  &wave, &lanes);
}

static void drive(Tui *tui, Motion motion, int rows)
{
    WaveView wave;
    if (!wave_view(tui->session, tui->view.fn, &wave))
        tui_ask_quietly(tui, "wave start");
    else if (rows == 0)
        tui->lane = (tui->lane + (motion == MOTION_LEFT ? wave.wave_size - 1 : 1)) % wave.wave_size;
    else if (motion == MOTION_FIRST || motion == MOTION_LAST)
        tui_ask_quietly(tui, rows < 0 ? "wave reverse" : "wave continue");
    else
        tui_ask_quietly(tui,
                        label_printf("wave %s %d", rows < 0 ? "back" : "step", abs(rows)).text);
}

const Pane lanes_pane = {draw, drive};
