/* The history tree. Its trunk is the way from the state as read through the present one to where
 * redo leads, and each other branch hangs off that as one row. Moving in it changes the state. */
#include "command/check/check.h"
#include "llc/source.h"
#include "ui/tui/tui.h"

typedef enum HistoryRowKind { ENTRY_HEADING, ENTRY_STATE, ENTRY_BRANCH } HistoryRowKind;

typedef struct HistoryRow {
    HistoryRowKind kind;
    const Revision *revision;
} HistoryRow;

/* Such a state needs no heading. */
static bool stands_alone(const Revision *revision)
{
    return !revision->parent || view_is_whole_pass(revision);
}

static void add_entry(GArray *entries, HistoryRowKind kind, const Revision *revision)
{
    g_array_append_vals(entries, &(HistoryRow){kind, revision}, 1);
}

/* The rows for `reach` states on either side of the present one, whose index is returned. */
static int collect(GArray *entries, const Revision *current, int reach)
{
    const Revision *revision = current;
    for (int i = 0; i < reach && revision->parent; i++)
        revision = revision->parent;
    int index = 0;
    for (; revision && revision->depth <= current->depth + reach; revision = revision->redo) {
        const Revision *parent = revision->parent, *other = parent ? parent->first_child : NULL;
        for (int left = reach; other && left > 0; other = other->next_sibling, left--)
            if (other != revision)
                add_entry(entries, ENTRY_BRANCH, other);
        if (!stands_alone(revision) && !g_str_equal(revision->pass, parent->pass))
            add_entry(entries, ENTRY_HEADING, revision);
        index = revision == current ? (int)entries->len : index;
        add_entry(entries, ENTRY_STATE, revision);
    }
    return index;
}

static void draw_summary(Pen *pen, Style style, const Revision *revision)
{
    g_autoptr(GString) text = g_string_new(revision->summary);
    g_string_replace(text, "->", "→", 0);
    if (!revision->parent)
        pen_put(pen, style, text->str);
    else if (stands_alone(revision))
        pen_printf(pen, style, "%u %s", revision->number, revision->pass + strlen("llc:"));
    else
        pen_printf(pen, style, "%u %s", revision->number, text->str);
}

static void draw_entry(Tui *tui, Pen *pen, HistoryRow entry)
{
    const View *view = &tui->view;
    const Revision *revision = entry.revision;
    if (entry.kind == ENTRY_HEADING) {
        pen_printf(pen, A_BOLD, " ▾ %s", revision->pass);
    } else if (entry.kind == ENTRY_BRANCH) {
        pen_printf(pen, STYLE_FAINT, " ├─ %u %s", revision->number, revision->pass);
    } else {
        bool is_current = revision == view->revision;
        Style style = is_current                                ? A_BOLD
                      : revision->depth > view->revision->depth ? STYLE_FAINT
                                                                : STYLE_PLAIN;
        StepVerdict verdict = check_verdict(tui->session, revision, NULL);
        pen_put(pen, style, is_current ? "▸" : revision == view->base ? "*" : " ");
        if (verdict == STEP_DIFFERS)
            pen_put(pen, STYLE_BAD | A_BOLD, "✗");
        pen->x = pen->left + (stands_alone(revision) ? 2 : 3);
        draw_summary(pen, style, revision);
    }
    pen_finish(pen);
    pen->x = pen->right;
    mouse_add_button(tui, pen, pen->left, label_printf("goto %u", revision->number));
}

static void draw(Tui *tui, Rect area)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(HistoryRow));
    int current = collect(entries, tui->view.revision, area.height), count = entries->len;
    int first = MAX(MIN(current - area.height / 2, count - area.height), 0);
    for (int i = first; i < MIN(count, first + area.height); i++) {
        HistoryRow entry = g_array_index(entries, HistoryRow, i);
        /* A run that began further up keeps its heading. */
        if (i == first && i != current && entry.kind == ENTRY_STATE &&
            !stands_alone(entry.revision))
            entry.kind = ENTRY_HEADING;
        Pen pen = screen_pen(tui, area, i - first);
        draw_entry(tui, &pen, entry);
    }
}

/* The first state of another branch from the nearest fork above. */
static const Revision *other_branch(const Revision *revision, bool backwards)
{
    for (; revision->parent; revision = revision->parent) {
        const Revision *first = revision->parent->first_child, *other = first;
        if (!first->next_sibling)
            continue;
        if (!backwards)
            return revision->next_sibling ? revision->next_sibling : first;
        while (other->next_sibling && other->next_sibling != revision)
            other = other->next_sibling;
        return other;
    }
    return NULL;
}

static void travel(Tui *tui, Motion motion, int rows)
{
    const Revision *goal = tui->view.revision;
    if (rows > 0 && source_compiled(tui->view.fn)) {
        tui_ask_quietly(tui, "redo");
        return;
    }
    if (rows == 0)
        goal = other_branch(goal, motion == MOTION_LEFT);
    for (; rows < 0 && goal->parent; rows++)
        goal = goal->parent;
    for (; rows > 0 && goal->redo; rows--)
        goal = goal->redo;
    if (goal && goal != tui->view.revision)
        tui_ask_quietly(tui, label_printf("goto %u", goal->number).text);
}

const Pane history_pane = {draw, travel};
