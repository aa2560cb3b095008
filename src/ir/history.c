#include "ir/change.h"
#include "ir/module.h"

static Revision *add_revision(Function *fn, const char *pass, const char *summary,
                              const char *reason)
{
    History *history = fn->history;
    Revision *revision = ARENA_NEW(&fn->arena, Revision, 1), *parent = history->current;
    bool same_pass = parent && g_str_equal(parent->pass, pass);
    *revision = (Revision){
        .parent = parent,
        .number = history->revisions->len,
        .depth = parent ? parent->depth + 1 : 0,
        .command = history->command,
        .pass = same_pass ? parent->pass : arena_string(&fn->arena, span_of(pass)),
        .summary = summary && *summary ? arena_string(&fn->arena, span_of(summary)) : "",
        .reason = reason && *reason ? arena_string(&fn->arena, span_of(reason)) : "",
        .first_change = history->committed,
        .change_count = history->changes->len - history->committed,
    };
    history->committed = history->changes->len;
    g_ptr_array_add(history->revisions, revision);
    return history->current = revision;
}

void history_begin(Function *fn)
{
    fn->history = g_new0(History, 1);
    fn->history->changes = g_array_new(false, false, sizeof(Change));
    fn->history->revisions = g_ptr_array_new();
    add_revision(fn, "", "as read", NULL);
    history_start_command(fn);

    fn->header_as_read = fn->header;
    FOR_BLOCKS (block, fn)
        block->head_as_read = block->head;
    for (unsigned i = 0; i < vreg_count(fn); i++) {
        VReg *vreg = fn->vregs->pdata[i];
        vreg->kind_as_read = vreg->kind;
    }
}

void history_free(History *history)
{
    if (!history)
        return;
    g_array_unref(history->changes);
    g_ptr_array_unref(history->revisions);
    g_free(history);
}

Revision *history_root(const Function *fn)
{
    return history_revision(fn, 0);
}

Revision *history_current(const Function *fn)
{
    return fn->history->current;
}

unsigned history_count(const Function *fn)
{
    return fn->history->revisions->len;
}

Revision *history_revision(const Function *fn, unsigned number)
{
    return number < history_count(fn) ? fn->history->revisions->pdata[number] : NULL;
}

void history_start_command(Function *fn)
{
    fn->history->command++;
}

static void aim_redo(void *child, void *function)
{
    Revision *fork = ((Revision *)child)->parent;
    const Module *module = ((Function *)function)->module;
    if (fork->redo && fork->redo != child && module && module->journal)
        journal_note_redo(module->journal, fork);
    fork->redo = child;
}

Revision *history_commit(Function *fn, const char *pass, const char *summary, const char *reason,
                         Instr *focus)
{
    journal_touch(fn);
    Revision *revision = add_revision(fn, pass, summary, reason);
    revision->focus = focus;
    Revision **link = &revision->parent->first_child;
    while (*link)
        link = &(*link)->next_sibling;
    aim_redo(revision, fn);
    return *link = revision;
}

bool history_has_pending(const Function *fn)
{
    return fn->history->changes->len > fn->history->committed;
}

static Change *change_at(const Function *fn, size_t index)
{
    return &g_array_index(fn->history->changes, Change, index);
}

static bool is_about_instr(const Change *change)
{
    return change->kind == CHANGE_CONTENT || change->kind == CHANGE_PLACE;
}

Instr *history_pending_focus(const Function *fn)
{
    for (size_t i = fn->history->committed; i < fn->history->changes->len; i++)
        if (is_about_instr(change_at(fn, i)))
            return change_at(fn, i)->instr;
    return NULL;
}

/* The revisions from each end up to, but not including, their common ancestor. */
typedef struct Route {
    GPtrArray *up, *down;
} Route;

static Route find_route(Revision *from, Revision *to)
{
    Route route = {g_ptr_array_new(), g_ptr_array_new()};
    while (from != to) {
        bool climb_from = from->depth > to->depth;
        Revision **deeper = climb_from ? &from : &to;
        g_ptr_array_add(climb_from ? route.up : route.down, *deeper);
        *deeper = (*deeper)->parent;
    }
    return route;
}

static void clear_route(Route *route)
{
    g_ptr_array_unref(route->up);
    g_ptr_array_unref(route->down);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Route, clear_route)

typedef void ChangeVisitor(Function *fn, Change *change, void *data);

/* Visits the changes on the way in the order that travelling it toggles them. */
static void each_change(Function *fn, Route route, ChangeVisitor *visit, void *data)
{
    for (unsigned step = 0; step < route.up->len; step++) {
        const Revision *revision = route.up->pdata[step];
        for (size_t i = revision->change_count; i-- > 0;)
            visit(fn, change_at(fn, revision->first_change + i), data);
    }
    for (unsigned step = route.down->len; step-- > 0;) {
        const Revision *revision = route.down->pdata[step];
        for (size_t i = 0; i < revision->change_count; i++)
            visit(fn, change_at(fn, revision->first_change + i), data);
    }
}

static void toggle(Function *fn, Change *change, void *data G_GNUC_UNUSED)
{
    change_toggle(fn, change);
}

static void travel(Function *fn, Revision *target, bool aims_redo)
{
    g_auto(Route) route = find_route(fn->history->current, target);
    each_change(fn, route, toggle, NULL);
    fn->history->current = target;
    if (aims_redo) {
        g_ptr_array_foreach(route.up, aim_redo, fn);
        g_ptr_array_foreach(route.down, aim_redo, fn);
    }
}

void history_goto(Function *fn, Revision *target)
{
    g_assert(!history_has_pending(fn));
    journal_touch(fn);
    travel(fn, target, true);
}

void history_visit(Function *fn, Revision *target)
{
    g_assert(!history_has_pending(fn));
    travel(fn, target, false);
}

Revision *history_undo_target(const Function *fn)
{
    Revision *revision = history_current(fn);
    while (revision->parent && revision->parent->command == revision->command)
        revision = revision->parent;
    return revision->parent;
}

Revision *history_redo_target(const Function *fn)
{
    Revision *revision = history_current(fn)->redo;
    while (revision && revision->redo && revision->redo->command == revision->command)
        revision = revision->redo;
    return revision;
}

static void disown(Revision *revision)
{
    Revision **link = &revision->parent->first_child, *older = NULL;
    for (; *link != revision; link = &older->next_sibling)
        older = *link;
    *link = NULL;
    if (revision->parent->redo == revision)
        revision->parent->redo = older;
}

void history_abandon(Function *fn, Revision *keep, unsigned count)
{
    History *history = fn->history;
    edit_rollback(fn, history->committed);
    travel(fn, keep, false);
    while (history_count(fn) > count) {
        Revision *newest = g_ptr_array_steal_index(history->revisions, history_count(fn) - 1);
        disown(newest);
        history->committed = newest->first_change;
    }
    g_array_set_size(history->changes, history->committed);
}

void history_record_again(Function *fn, Revision *last)
{
    History *history = fn->history;
    size_t end = history->changes->len;
    for (const Revision *revision = last; revision != history->current;
         revision = revision->parent) {
        end -= revision->change_count;
        for (size_t i = 0; i < revision->change_count; i++)
            *change_at(fn, revision->first_change + i) = *change_at(fn, end + i);
    }
    g_assert(end == history->committed);
    g_array_set_size(history->changes, end);
    history->current = last;
}

void history_each_instr(const Function *fn, const Revision *revision,
                        void (*visit)(Instr *mi, void *data), void *data)
{
    for (size_t i = 0; i < revision->change_count; i++) {
        const Change *change = change_at(fn, revision->first_change + i);
        if (is_about_instr(change))
            visit(change->instr, data);
    }
}

typedef struct Touches {
    GArray *list;
    GHashTable *indices; /* Instr -> its place in the list */
} Touches;

static void note_touch(Function *fn G_GNUC_UNUSED, Change *change, void *data)
{
    Touches *touches = data;
    Instr *mi = change->instr;
    if (!is_about_instr(change) || g_hash_table_contains(touches->indices, mi))
        return;
    g_hash_table_insert(touches->indices, mi, GUINT_TO_POINTER(touches->list->len));
    g_array_append_vals(touches->list, &(Touch){mi, *mi, *mi}, 1);
}

/* Does to a copy what toggling the change would do to the instruction. */
static void rewind_touch(Function *fn G_GNUC_UNUSED, Change *change, void *data)
{
    Touches *touches = data;
    if (!is_about_instr(change))
        return;
    unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(touches->indices, change->instr));
    Instr *before = &g_array_index(touches->list, Touch, index).before;
    if (change->kind == CHANGE_CONTENT) {
        content_store(before, change->content);
    } else {
        before->block = change->place.block;
        before->prev = change->place.after;
    }
}

/* The function must be at the end of the route. */
static GArray *touches_along(Function *fn, Route route)
{
    Touches touches = {g_array_new(false, false, sizeof(Touch)), g_hash_table_new(NULL, NULL)};
    each_change(fn, route, note_touch, &touches);
    each_change(fn, (Route){route.down, route.up}, rewind_touch, &touches);
    g_hash_table_unref(touches.indices);

    unsigned kept = 0;
    for (unsigned i = 0; i < touches.list->len; i++) {
        const Touch *touch = &g_array_index(touches.list, Touch, i);
        if (touch->before.block || touch->after.block)
            g_array_index(touches.list, Touch, kept++) = *touch;
    }
    return g_array_set_size(touches.list, kept);
}

GArray *history_touches(Function *fn, Revision *from, Revision *to)
{
    Revision *current = history_current(fn);
    g_auto(Route) route = find_route(from, to);
    travel(fn, to, false);
    GArray *touches = touches_along(fn, route);
    travel(fn, current, false);
    return touches;
}

GArray *history_pending_touches(Function *fn)
{
    const History *history = fn->history;
    Revision pending = {
        .parent = history->current,
        .depth = history->current->depth + 1,
        .first_change = history->committed,
        .change_count = history->changes->len - history->committed,
    };
    g_auto(Route) route = find_route(history->current, &pending);
    return touches_along(fn, route);
}
