/* The commands that only the screen has. */
#include "analysis/live/liveness.h"
#include "analysis/resources/spills.h"
#include "session/place.h"
#include "text/read/read.h"
#include "ui/tui/tui.h"

enum { COLUMNS_STRIDE = 8 };

/* A script may have changed anything since the view last looked. */
static Tui *synced_tui(const Call *call)
{
    Tui *tui = tui_of(call->session);
    tui_sync(tui, false);
    return tui;
}

static json_t *quietly(bool succeeded)
{
    return succeeded ? json_object() : NULL;
}

/* Moving. */

static bool go_to_block(Tui *tui, bool backwards, GError **error G_GNUC_UNUSED)
{
    Row row = tui->view.cursor.row;
    Block *block = !backwards              ? row.block->next
                   : row.kind == ROW_LABEL ? row.block->prev
                                           : row.block;
    view_jump(&tui->view, row_of_label(block), 0);
    return true;
}

static bool go_to_reg_operand(View *view, bool wants_def, bool backwards, GError **error)
{
    Reg reg = view_reg(view);
    if (!reg)
        return diag_fail(error, "the cursor is not on a register");
    Found found = find_reg_operand(view, reg, wants_def, backwards, SIZE_MAX);
    view_jump(view, found.row, found.operand);
    return found.row.kind || diag_fail(error, "nothing here %s %s", wants_def ? "writes" : "reads",
                                       reg_label(view->fn, reg).text);
}

static bool go_to_def(Tui *tui, bool backwards, GError **error)
{
    const Operand *op = view_operand(&tui->view);
    if (!op || op->kind != OPERAND_BLOCK || !op->block->placed)
        return go_to_reg_operand(&tui->view, true, !backwards, error);
    view_jump(&tui->view, row_of_label(op->block), 0);
    return true;
}

static bool go_to_use(Tui *tui, bool backwards, GError **error)
{
    return go_to_reg_operand(&tui->view, false, backwards, error);
}

static bool go_to_change(Tui *tui, bool backwards, GError **error)
{
    Row row = find_change(&tui->view, backwards);
    view_jump(&tui->view, row, 0);
    tui->view.following |= row.kind != ROW_NONE;
    return row.kind || diag_fail(error, "no changes are shown");
}

/* Whether an entry and the next are adjacent physical registers. */
static bool are_neighbours(const GArray *live, unsigned index)
{
    const LiveReg *pair = &g_array_index(live, LiveReg, index);
    return index + 1 < live->len && reg_is_physical(pair[1].reg) &&
           phys_first_dword(pair[0].reg) + 1 == phys_first_dword(pair[1].reg) &&
           pressure_counts(pair[0].reg) && pressure_counts(pair[1].reg);
}

/* `peak` says more; this leaves room for the listing. */
static void say_live(Tui *tui, Bank bank, Point point)
{
    Function *fn = tui->view.fn;
    g_autoptr(GArray) live = g_array_new(false, false, sizeof(LiveReg));
    g_autoptr(GString) names = g_string_new(NULL);
    unsigned total = 0;
    live_at(fn, point, live);
    for (unsigned i = 0; i < live->len; i++) {
        LiveReg each = g_array_index(live, LiveReg, i);
        if (!pressure_counts(each.reg) || pressure_bank(fn, each.reg) != bank)
            continue;
        unsigned dwords = pressure_of_parts(each.parts);
        total += dwords;
        bool follows = i > 0 && are_neighbours(live, i - 1);
        if (follows && are_neighbours(live, i))
            continue;
        g_string_append_printf(names, "%s%s", follows ? ".." : " ", reg_label(fn, each.reg).text);
        if (dwords > 1)
            g_string_append_printf(names, "(%u)", dwords);
    }
    if ((int)names->len > COLS) {
        g_string_truncate(names, (char *)memrchr(names->str, ' ', COLS) - names->str);
        g_string_append_printf(names, " … %s groups them.",
                               keys_find(tui, "pane peak") ?: "`pane peak`");
    }
    session_print(tui->session, CHANNEL_RESULT, "%u %cGPR%s live at the peak%s%s", total,
                  "SVA"[g_bit_nth_lsf(bank, -1)], total == 1 ? " is" : "s are", total ? ":" : ".",
                  names->str);
}

static bool go_to_peak(Tui *tui, bool backwards G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    Bank bank = view_bank(&tui->view);
    Point point = view_peak_point(tui->view.fn, bank);
    Instr *above = point.before ? point.before->prev : point.block->last;
    view_jump(&tui->view, above ? row_of_instr(above) : row_of_label(point.block), 0);
    say_live(tui, bank, point);
    return true;
}

static bool go_to_spill(Tui *tui, bool backwards G_GNUC_UNUSED, GError **error)
{
    Row row = tui->view.cursor.row;
    Instr *other = row.kind == ROW_INSTR ? spills_counterpart(tui->view.fn, row.instr) : NULL;
    if (!other)
        return diag_fail(error, "the cursor is not on a reload, or on a save that is reloaded");
    view_jump(&tui->view, row_of_instr(other), 0);
    return true;
}

static bool go_back(Tui *tui, bool backwards G_GNUC_UNUSED, GError **error)
{
    return view_back(&tui->view) || diag_fail(error, "there is no jump to go back from");
}

static bool scroll_columns(Tui *tui, bool backwards, GError **error G_GNUC_UNUSED)
{
    Columns *columns = &tui->view.columns;
    unsigned stride = columns->narrow ? COLUMNS_STRIDE : 1;
    columns->scroll =
        backwards ? columns->scroll - MIN(stride, columns->scroll) : columns->scroll + stride;
    return true;
}

static bool go_to_state(Tui *tui, bool backwards, GError **error G_GNUC_UNUSED)
{
    history_pane.move(tui, backwards ? MOTION_UP : MOTION_DOWN, backwards ? -1 : 1);
    return true;
}

static int rows_of(Motion motion, int page)
{
    const int rows[] = {1, -1, 0, 0, page, -page, page / 2, -page / 2, -INT_MAX, INT_MAX};
    return rows[motion];
}

static json_t *run_move(Call *call, GError **error)
{
    /* First the motions, in their order, and then the goals. */
    static const char *const words[] = {
        "down",    "up",    "left",    "right", "page-down", "page-up", "half-down",
        "half-up", "first", "last",    "block", "def",       "use",     "change",
        "peak",    "back",  "columns", "state", "spill",     NULL,
    };
    static bool (*const goals[])(Tui *, bool, GError **) = {
        go_to_block, go_to_def,      go_to_use,   go_to_change, go_to_peak,
        go_back,     scroll_columns, go_to_state, go_to_spill,
    };
    Tui *tui = synced_tui(call);
    unsigned index = 0;
    if (!call_choice(call->words[0], words, &index, error))
        return NULL;
    if (!tui->view.cursor.row.kind)
        return json_object();
    if (index > MOTION_LAST)
        return quietly(goals[index - MOTION_LAST - 1](tui, call_option(call, "back"), error));
    int height = tui->focus == PANE_LISTING ? tui->view.height : tui->areas[tui->focus].height;
    tui_panes[tui->focus]->move(tui, index, rows_of(index, MAX(height - 2, 2)));
    return json_object();
}

static json_t *run_jump(Call *call, GError **error)
{
    Tui *tui = synced_tui(call);
    Point point;
    if (!place_find_point(call, call->words[0], false, &point, error))
        return NULL;
    bool is_block = place_names_block(call->words[0]);
    view_jump(&tui->view, is_block ? row_of_label(point.block) : row_of_instr(point.before), 0);
    return json_object();
}

static json_t *run_search(Call *call, GError **error)
{
    Tui *tui = synced_tui(call);
    SearchPattern *pattern = &tui->pattern;
    const char *text = call->count ? call->words[0] : pattern->text;
    if (!text)
        return quietly(diag_fail(error, "say what to search for"));
    pattern_set(pattern, call->fn, text);
    Found found = find_pattern(&tui->view, pattern, call_option(call, "back"));
    view_jump(&tui->view, found.row, found.operand);
    return quietly(found.row.kind || diag_fail(error, "found no %s", pattern->text));
}

/* What is shown. */

static json_t *run_pane(Call *call, GError **error)
{
    Tui *tui = synced_tui(call);
    unsigned id = PANE_COUNT;
    if (!call_choice(call->words[0], tui_pane_names, &id, error))
        return NULL;
    if (id == PANE_COUNT) {
        do
            tui->focus = (tui->focus + 1) % PANE_COUNT;
        while (tui->focus && (!tui->areas[tui->focus].height || !tui_panes[tui->focus]->move));
    } else if (id == PANE_LISTING) {
        tui->focus = PANE_LISTING;
        tui->pattern.kind = PATTERN_NONE;
    } else {
        tui->is_open[id] ^= true;
        tui->newest = id;
        /* These two take turns in one place, and are there to be walked through. */
        if (id >= PANE_PEAK && tui->is_open[id]) {
            tui->is_open[PANE_PEAK + PANE_SPILLS - id] = false;
            tui->focus = id;
        }
    }
    return json_object();
}

static json_t *run_view(Call *call, GError **error)
{
    static const char *const names[] = {"columns", "bank",  "diff",   "implicit", "memory", "debug",
                                        "classes", "noise", "values", "source",   NULL};
    static const char *const formats[] = {"hex", "int", "float", NULL};
    static const char *const diffs[] = {"inline", "side", "off", NULL};
    static const char *const shown[] = {"hidden", "shown", NULL};
    View *view = &synced_tui(call)->view;
    Settings *settings = &view->settings;
    unsigned noise = settings->shows_implicit, index = 0;
    const struct {
        unsigned *value;
        const char *const *words;
    } rows[] = {
        {&settings->columns, column_style_names},
        {&settings->bank, column_bank_names},
        {&settings->diff, diffs},
        {&settings->shows_implicit, shown},
        {&settings->shows_memory, shown},
        {&settings->shows_debug, shown},
        {&settings->shows_classes, shown},
        {&noise, shown},
        {&settings->values, formats},
        {&settings->shows_source, shown},
    };
    if (!call_choice(call->words[0], names, &index, error))
        return NULL;
    unsigned *value = rows[index].value;
    unsigned chosen = rows[index].words[*value + 1] ? *value + 1 : 0;
    if (!call_choice(call->words[1], rows[index].words, &chosen, error))
        return NULL;
    *value = chosen;
    if (value == &noise)
        settings->shows_implicit = settings->shows_memory = settings->shows_debug =
            settings->shows_classes = noise;
    view_refresh(view);
    return call->count > 1 ? json_object()
                           : result_message("%s: %s", names[index], rows[index].words[chosen]);
}

static json_t *run_pin(Call *call, GError **error)
{
    View *view = &synced_tui(call)->view;
    Pin pin = {.opened = call_option(call, "parts")};
    if (call->count == 0)
        g_array_set_size(view->columns.pins, 0);
    for (int i = 0; i < call->count; i++) {
        if (!parse_reg(call->fn, call->words[i], &pin.reg, error))
            return NULL;
        columns_toggle_pin(&view->columns, pin);
    }
    return json_object();
}

static json_t *run_collapse(Call *call, GError **error)
{
    View *view = &synced_tui(call)->view;
    GHashTable *collapsed = view->listing.collapsed;
    Block *block =
        call->count ? place_find_block(call->fn, call->words[0], error) : view->cursor.row.block;
    if (!block)
        return quietly(call->count == 0);
    bool closes = !g_hash_table_remove(collapsed, block);
    if (call_option(call, "all")) {
        g_hash_table_remove_all(collapsed);
        for (Block *each = call->fn->first; each && closes; each = each->next)
            g_hash_table_add(collapsed, each);
    } else if (closes) {
        g_hash_table_add(collapsed, block);
    }
    return json_object();
}

static json_t *run_base(Call *call, GError **error)
{
    View *view = &synced_tui(call)->view;
    Revision *base = view->base ? NULL : view->revision;
    if (call->count && !(base = place_find_state(call->fn, call->words[0], error)))
        return NULL;
    view->base = base;
    view_refresh(view);
    return base ? result_message("Showing the changes from state %u.", base->number)
                : result_message("Showing the changes of the last command.");
}

static json_t *run_lane(Call *call, GError **error)
{
    uint64_t lane = 0;
    if (!call_number(call->words[0], call->fn->gpu.wave_size - 1, &lane, error))
        return NULL;
    tui_of(call->session)->lane = lane;
    return json_object();
}

static json_t *run_redraw(Call *call G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    clearok(curscr, true);
    return json_object();
}

/* Dialogues. */

static json_t *ask_for(const Call *call, Dialogue *dialogue, const char *argument)
{
    Tui *tui = tui_of(call->session);
    tui->dialogue = dialogue;
    g_free(tui->dialogue_argument);
    tui->dialogue_argument = g_strdup(argument);
    return json_object();
}

static json_t *run_prompt(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autofree char *start = call->count ? g_strconcat(call->words[0], " ", NULL) : g_strdup("");
    return ask_for(call, prompt_run, start);
}

static json_t *run_pick(Call *call, GError **error)
{
    static const char *const kinds[] = {"function", "step", "run", "state", NULL};
    unsigned kind = 0;
    return call_choice(call->words[0], kinds, &kind, error) ? ask_for(call, picker_run, kinds[kind])
                                                            : NULL;
}

static json_t *run_keys(Call *call, GError **error G_GNUC_UNUSED)
{
    return ask_for(call, keys_show, NULL);
}

static void page_messages(Tui *tui, const char *argument G_GNUC_UNUSED)
{
    messages_page(tui, 0, true);
}

static json_t *run_messages(Call *call, GError **error G_GNUC_UNUSED)
{
    return ask_for(call, page_messages, NULL);
}

static void repeat_last(Tui *tui, const char *argument G_GNUC_UNUSED)
{
    g_autofree char *text = g_strdup(tui->line.repeat);
    if (text)
        tui_execute(tui, text);
}

static json_t *run_repeat(Call *call, GError **error G_GNUC_UNUSED)
{
    return ask_for(call, repeat_last, NULL);
}

const Command screen_commands[] = {
    {"move",
     "[--back] down|up|left|right|page-down|page-up|half-down|half-up|first|last|block|def|use|"
     "change|peak|back|columns|state|spill",
     "Move the cursor, or what the focused pane shows",
     "The first ten act on the pane that has the focus. The rest go to the next block, to a "
     "definition or use of the register under the cursor, to the next change, to the peak, back "
     "from a jump, further along the columns, to the next state, or from a reload to its save and "
     "back. --back turns them round.",
     NEEDS_FUNCTION | UNGROUPED, .run = run_move},
    {"jump", "PLACE", "Put the cursor on an instruction or a block", NULL, NEEDS_FUNCTION,
     .run = run_jump},
    {"search", "[--back] [TEXT]", "Go to the next line with some text, register or value",
     "A register also finds those that overlap it. A number is found whatever its base, and 0.5 "
     "finds that float. Text in lower case matches either case. With no TEXT, it searches again.",
     NEEDS_FUNCTION, .run = run_search},
    {"pane", "[listing|history|cfg|inspector|lanes|peak|spills]",
     "Open or close a pane, or focus on the next",
     "'pane listing' gives the focus back to the listing, and clears the marks of a search.", 0,
     .run = run_pane},
    {"view", "columns|bank|diff|implicit|memory|debug|classes|noise|values|source [VALUE]",
     "Choose what the listing shows",
     "columns is auto, wide, narrow or off; bank is all, vgpr, sgpr or agpr; diff is inline, side "
     "or off. values, in the lanes pane, is hex, int or float. The rest are hidden or shown, and "
     "noise stands for implicit, memory, debug and classes. Classes are hidden only on lines that "
     "do not fit. With no VALUE, "
     "it takes the next one.",
     0, .run = run_view},
    {"pin", "[--parts] [REG...]", "Keep a register's column in sight, or let it go",
     "--parts gives it a column for each dword. With no REG, it lets them all go.", NEEDS_FUNCTION,
     .run = run_pin},
    {"collapse", "[--all] [BLOCK]", "Fold a block down to its label, or open it again", NULL,
     NEEDS_FUNCTION, .run = run_collapse},
    {"base", "[STATE]", "Show the changes from one state, whichever comes after",
     "With no STATE it marks this one, or else goes back to showing the last command's changes.",
     NEEDS_FUNCTION, .run = run_base},
    {"lane", "NUMBER", "Choose the lane that the lanes pane describes", NULL, NEEDS_FUNCTION,
     .run = run_lane},
    {"pick", "function|step|run|state", "Choose a function, a pass to step or run, or a state",
     NULL, NEEDS_FUNCTION, .run = run_pick},
    {"prompt", "[TEXT]", "Open the prompt, with some text already typed", NULL, 0,
     .run = run_prompt},
    {"repeat", "", "Do what an empty line at the prompt does", NULL, 0, .run = run_repeat},
    {"keys", "", "List the keys", NULL, 0, .run = run_keys},
    {"messages", "", "Page through all that commands have said", NULL, 0, .run = run_messages},
    {"redraw", "", "Draw the whole screen again", NULL, 0, .run = run_redraw},
    {0},
};
