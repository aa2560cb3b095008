/* All about the operand and the instruction under the cursor. */
#include "analysis/cfg/cfg.h"
#include "analysis/exec/whole_wave.h"
#include "analysis/live/liveness.h"
#include "analysis/resources/origin.h"
#include "target/spell.h"
#include "ui/tui/immediate.h"
#include "ui/tui/tui.h"

#include <inttypes.h>

enum {
    MOST_LISTED = 12,
    PHYSICAL_REACH = 2000, /* how many instructions to look through for a def or a use */
    TWO_COLUMN_WIDTH = 76,
    KEY_WIDTH = 6,
};

typedef struct Sheet {
    const Tui *tui;
    Rect area;
    int y;
} Sheet;

/* A keyword, and text beside it that wraps onto at most so many rows. */
static void add(Sheet *sheet, const char *key, const char *text, int most_rows)
{
    for (Span rest = span_of(text); span_length(rest) && most_rows-- > 0; key = "") {
        Pen pen = screen_pen(sheet->tui, sheet->area, sheet->y++);
        pen_printf(&pen, STYLE_FAINT, " %-*s", KEY_WIDTH, key);
        Span line = pen_wrap(&rest, most_rows ? pen.right - pen.x : INT_MAX);
        pen_printf(&pen, STYLE_PLAIN, "%.*s", SPAN_ARGS(line));
        pen_finish(&pen);
    }
}

static const char *name_of_operand(const Instr *mi, int index)
{
    const Operand *op = &mi->operands[index];
    if (op->flags & REG_IMPLICIT)
        return operand_is_def(op) ? "writes" : "reads";
    return operand_name_text(opcode_operand(mi->opcode, index)->name)
               ?: operand_is_def(op) ? "def"
                                     : "use";
}

static void add_operands(Sheet *sheet, const Instr *mi)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < MIN(mi->count, 2 * MOST_LISTED); i++)
        g_string_append_printf(text, "%s%s=%s", i ? " " : "", name_of_operand(mi, i),
                               operand_label(sheet->tui->view.fn, &mi->operands[i]).text);
    add(sheet, "all", text->str, INT_MAX);
    add(sheet, "mem", mi->memory ?: "", INT_MAX);
}

static void add_immediate(Sheet *sheet, const Instr *mi, int index)
{
    int64_t value = mi->operands[index].imm;
    const char *type;
    double real = immediate_as_real(mi, index, &type);
    uint64_t bits = g_str_equal(type, "f64") ? (uint64_t)value : (uint32_t)value;
    add(sheet, "hex", label_printf("0x%" PRIx64, bits).text, 1);
    add(sheet, type, label_printf("%.9g", real).text, 1);
}

static void add_place(Sheet *sheet, const char *key, Row row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (row.kind) {
        g_string_printf(text, "%u  ", row_line(row));
        print_instr(text, sheet->tui->view.fn, row.instr, LISTING_BRIEF, NULL);
    }
    add(sheet, key, row.kind ? text->str : "none in sight", 1);
}

static void add_lines(Sheet *sheet, const char *key, const RegOperand *ring)
{
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned count = 0;
    FOR_REG_OPERANDS (reg_operand, ring) {
        if (instr_is_debug(reg_operand->instr))
            continue;
        if (++count > MOST_LISTED) {
            g_string_append(text, " …");
            break;
        }
        g_string_append_printf(text, "%s%u", count > 1 ? " " : "", reg_operand->instr->line);
    }
    add(sheet, key, count ? text->str : "none", 2);
}

static void add_liveness(Sheet *sheet, Reg reg)
{
    const View *view = &sheet->tui->view;
    PartMask all = low_bits(reg_parts(view->fn, reg));
    PartMask live =
        live_parts(view->fn, reg, listing_point(&view->listing, view->cursor.row)) & all;
    g_autoptr(GString) text = g_string_new(!live ? "not live" : live == all ? "live" : "live in");
    for (unsigned dword = 0; live != all && 2 * dword < reg_parts(view->fn, reg); dword++) {
        static const char *const halves[] = {NULL, "_lo16", "_hi16", ""};
        if (halves[live >> 2 * dword & 3])
            g_string_append_printf(text, " sub%u%s", dword, halves[live >> 2 * dword & 3]);
    }
    const char *reason = whole_wave_reason(view->fn, reg);
    if (reason)
        g_string_append_printf(text, "; whole-wave: it %s", reason);
    add(sheet, "after", text->str, 2);
}

/* The write above the cursor, or the read below it. One round the end of the function is neither.
 */
static Row find_near(const View *view, Reg reg, bool wants_def)
{
    Row here = view->cursor.row;
    Row row = find_reg_operand(view, reg, wants_def, wants_def, PHYSICAL_REACH).row;
    bool is_near = row.kind &&
                   listing_precedes(&view->listing, wants_def ? row : here, wants_def ? here : row);
    return is_near ? row : (Row){0};
}

static void add_register(Sheet *sheet, Reg reg)
{
    const View *view = &sheet->tui->view;
    RegClass rc = reg_class(view->fn, reg);
    add(sheet, "class",
        label_printf("%s, %u bits", rc ? class_name(rc) : "none", 16 * reg_parts(view->fn, reg))
            .text,
        1);
    if (reg_is_virtual(reg)) {
        Instr *def = vreg_sole_def(view->fn, reg);
        if (def)
            add_place(sheet, "def", row_of_instr(def));
        else
            add_lines(sheet, "defs", &vreg_of(view->fn, reg)->defs);
        add_lines(sheet, "uses", &vreg_of(view->fn, reg)->uses);
    } else {
        bool is_def = operand_is_def(view_operand(view));
        add_place(sheet, "def",
                  is_def && view->cursor.row.kind == ROW_INSTR ? view->cursor.row
                                                               : find_near(view, reg, true));
        add_place(sheet, "use", find_near(view, reg, false));
    }
    add_liveness(sheet, reg);
}

static void add_operand(Sheet *sheet, const Instr *mi, const Operand *op)
{
    Function *fn = sheet->tui->view.fn;
    int index = op - mi->operands;
    RegClass taken = opcode_operand_class(mi->opcode, index, &fn->gpu);
    Pen pen = screen_pen(sheet->tui, sheet->area, sheet->y++);
    pen_printf(&pen, A_BOLD, " %-*s %s", KEY_WIDTH - 1, name_of_operand(mi, index),
               operand_label(fn, op).text);
    if (taken)
        pen_printf(&pen, STYLE_FAINT, "  takes %s", class_name(taken));
    pen_finish(&pen);
    Candidate candidate = instr_candidate(fn, mi);
    Label words;
    if (spell_operand(&candidate, index, &words))
        add(sheet, "says", *words.text ? words.text : "the default", 2);
    else if (operand_is_imm(op))
        add_immediate(sheet, mi, index);
    else if (operand_is_reg(op) && op->reg)
        add_register(sheet, op->reg);
}

static void add_blocks(Sheet *sheet, const char *key, BlockList list)
{
    g_autoptr(GString) text = g_string_new(list.count ? "" : "none");
    for (unsigned i = 0; i < MIN(list.count, MOST_LISTED); i++)
        g_string_append_printf(text, "bb.%u ", list.blocks[i]->head->number);
    add(sheet, key, g_string_append(text, list.count > MOST_LISTED ? "…" : "")->str, 2);
}

static void add_block(Sheet *sheet, Function *fn, const Block *block)
{
    add(sheet, "block", label_printf("bb.%u", block->head->number).text, 1);
    add_blocks(sheet, "from", cfg_predecessors(fn, block));
    add_blocks(sheet, "to", cfg_successors(fn, block));
    const Block *dominator = cfg_immediate_dominator(fn, block);
    if (dominator)
        add(sheet, "idom", label_printf("bb.%u", dominator->head->number).text, 1);
    const Loop *loop = cfg_loop_of(fn, block);
    if (loop)
        add(sheet, "loop",
            label_printf("bb.%u, depth %u", loop->header->head->number, loop->depth).text, 1);
}

static bool knows_why(const Tui *tui)
{
    return tui->why && tui->why_instr == tui->view.cursor.row.instr &&
           tui->why_revision == tui->view.revision;
}

bool inspector_wants_why(const Tui *tui)
{
    return tui->areas[PANE_INSPECTOR].height && tui->view.cursor.row.kind == ROW_INSTR &&
           !knows_why(tui);
}

void inspector_ask_why(Tui *tui)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    int64_t start = g_get_monotonic_time();
    json_auto_t *result = command_run(tui->session, "why .", &error);
    tui->why_milliseconds = (g_get_monotonic_time() - start) / G_TIME_SPAN_MILLISECOND;
    if (result)
        command_show(command_find(tui->session, "why", NULL), result, text);
    else
        g_string_append(text, error->message);
    g_free(tui->why);
    /* Its first line only repeats the instruction. */
    tui->why =
        g_strdup(result && strchr(text->str, '\n') ? strchr(text->str, '\n') + 1 : text->str);
    Function *fn = tui->view.fn;
    ValueOrigin origin = origin_of_instr(fn, tui->view.cursor.row.instr);
    Label name = origin.reg ? origin_name(fn, origin) : (Label){""};
    tui->origin = origin.loc || *name.text
                      ? label_printf("%s%s%s", name.text, *name.text ? " from " : "",
                                     origin_place(fn, origin).text)
                      : (Label){""};
    tui->why_instr = tui->view.cursor.row.instr;
    tui->why_revision = tui->view.revision;
}

static void draw(Tui *tui, Rect area)
{
    const View *view = &tui->view;
    Sheet left = {tui, area, 0}, right = left, *more = &left;
    if (area.width >= TWO_COLUMN_WIDTH) {
        left.area.width = area.width / 2;
        right.area =
            (Rect){area.top, area.left + area.width / 2, area.height, area.width - area.width / 2};
        more = &right;
    }
    const Instr *mi = view_instr(view);
    if (!mi) {
        if (view->cursor.row.block)
            add_block(&left, view->fn, view->cursor.row.block);
        return;
    }
    if (view_operand(view))
        add_operand(&left, mi, view_operand(view));
    add_operands(&left, mi);
    const SourceLoc *loc = source_loc_of(view->fn, mi);
    add(more, "line", loc ? source_loc_chain_label(loc).text : "", 2);
    if (!knows_why(tui))
        return;
    add(more, "value", tui->origin.text, 2);
    add(more, "why", tui->why, area.height);
}

const Pane inspector_pane = {draw, NULL};
