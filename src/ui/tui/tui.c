/* The terminal, and the loop that takes keys. */
#include "ui/tui/tui.h"

#include "base/interrupt.h"
#include "session/stepper.h"
#include "ui/editor.h"
#include "ui/ui.h"

#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    ESCAPE_DELAY_MS = 25,
    IDLE_MS = 60,
    FILE_WATCH_MS = 1000,
    MOST_REPEATS = 100000,
    /* From these widths, panes are open at the start. */
    HISTORY_PANE_COLUMNS = 130,
    HISTORY_PANE_COLUMNS_IF_WANTED = 100,
    SMALL_FUNCTION = 40,
    INSPECTOR_PANE_COLUMNS = 170,
};

const Pane *const tui_panes[] = {&listing_pane, &history_pane,  &cfg_pane,     &inspector_pane,
                                 &lanes_pane,   &pressure_pane, &pressure_pane};
const char *const tui_pane_names[] = {"listing", "history", "cfg",    "inspector",
                                      "lanes",   "peak",    "spills", NULL};

Tui *tui_of(Session *session)
{
    static const SessionPart part = {.size = sizeof(Tui)};
    return session_part(session, &part);
}

/* Keys. */

static void fit_terminal(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, true);
}

static void find_failure(Tui *tui)
{
    Label advice = label_printf("%s", keys_find(tui, "wave witness") ?: "`wave witness`");
    tui->failure = wait_announce_failure(tui->session, advice.text);
    tui->has_seen_failure |= tui->failure != NULL;
}

int tui_read_key(Tui *tui, int milliseconds)
{
    Session *idle_session = tui->session->depth ? NULL : tui->session;
    /* curses may hold keys that it has read ahead, so it is asked first. */
    for (;;) {
        int key = wait_has_ended() ? KEY_GONE : wgetch(stdscr);
        if (key != ERR)
            return key;
        switch (wait_for_input(idle_session, fileno(tui->input), milliseconds)) {
        case WAKE_TIMEOUT: return KEY_IDLE;
        case WAKE_INTERRUPT: wait_forget_interrupt(); return KEY_INTERRUPT;
        case WAKE_RESIZE:
        case WAKE_RESUME: fit_terminal(); return KEY_RESIZE;
        case WAKE_VERDICT: find_failure(tui); return KEY_RESIZE;
        default: break;
        }
    }
}

bool tui_key_cancels(int key)
{
    return key == KEY_ESCAPE || key == KEY_INTERRUPT || key == KEY_GONE;
}

/* What commands ask of the interface. They are in mid-change, so only the last row is drawn. */

static bool confirm(const char *question, void *data)
{
    int key = KEY_RESIZE;
    while (!tui_key_cancels(key) && !(key > 0 && key < KEY_MIN && strchr("yYnNq", key))) {
        Pen pen = screen_bottom_pen();
        pen_printf(&pen, STYLE_NOTE | A_BOLD, "%s (y or n)", question);
        wrefresh(stdscr);
        key = tui_read_key(data, WAIT_FOREVER);
    }
    return key == 'y' || key == 'Y';
}

static void show_progress(const char *activity, size_t done, size_t total, void *data G_GNUC_UNUSED)
{
    Pen pen = screen_bottom_pen();
    pen_put(&pen, STYLE_NOTE | A_BOLD, wait_progress(activity, done, total).text);
    wrefresh(stdscr);
}

static void release_terminal(void)
{
    if (!isendwin())
        endwin();
}

/* Commands. */

void tui_sync(Tui *tui, bool stays)
{
    /* Finding it takes a walk along the history, which most sessions never need. */
    if (view_sync(&tui->view, stays) && tui->has_seen_failure)
        find_failure(tui);
}

/* The listing shows a step's changes, so its message need not, unless they are out of sight. */
static bool trim_steps(View *view, json_t *result)
{
    enum { MOST_UNDONE = 2 };
    if (json_array_size(json_object_get(result, "changes")) > MOST_UNDONE)
        json_object_del(result, "changes");
    json_t *steps = json_object_get(result, "taken"), *step;
    if (json_array_size(steps) == 0 || !view->fn)
        return true;
    view_frame(view, view->height);
    Instr *focus = view->revision->focus;
    if (focus && !view->following && view_find_row(view, listing_find(&view->listing, focus)) < 0)
        return false;
    size_t index;
    json_array_foreach (steps, index, step)
        json_object_del(step, "changes");
    return true;
}

static void show_result(Tui *tui, const Command *command, json_t *result)
{
    if (g_str_equal(command->name, "wave"))
        lanes_notice_run(tui);
    bool in_sight = !(command->flags & TRAVELS) || trim_steps(&tui->view, result);
    command_print(tui->session, command, result);
    if (!in_sight)
        session_print(tui->session, CHANNEL_WARNING,
                      "%s goes to the change, and follows the steps.",
                      keys_find(tui, "move change") ?: "`move change`");
}

bool tui_execute(Tui *tui, const char *text)
{
    if (text[strspn(text, " \t")] == '#')
        return true;
    g_autoptr(GError) error = NULL;
    const Command *command = command_of_line(tui->session, text, NULL, &error);
    json_auto_t *result =
        command ? command_call(tui->session, command, text, ONLY_SHOWN, &error) : NULL;
    bool is_screens = command && g_str_equal(command->group, "screen");
    if (!is_screens) /* it may have put another compile where the last one was */
        tui->view.other_version = UINT64_MAX;
    tui_sync(tui, command && command->flags & TRAVELS);
    if (result)
        show_result(tui, command, result);
    else
        session_report(tui->session, error);
    if (!is_screens) {
        line_note_run(&tui->line, text);
        g_clear_pointer(&tui->why, g_free);
    }
    return result;
}

void tui_ask_quietly(Tui *tui, const char *text)
{
    g_autoptr(GError) error = NULL;
    json_decref(command_run(tui->session, text, &error));
    if (error)
        session_report(tui->session, error);
    tui_sync(tui, true);
}

static void hold_dialogues(Tui *tui)
{
    while (tui->dialogue && !tui->session->quitting) {
        Dialogue *dialogue = tui->dialogue;
        g_autofree char *argument = g_steal_pointer(&tui->dialogue_argument);
        tui->dialogue = NULL;
        wait_forget_interrupt();
        dialogue(tui, argument);
    }
    wait_forget_interrupt();
}

/* As in vi, a count repeats a key until it fails, but takes G to a line. */
static void take_key(Tui *tui, int key, unsigned count)
{
    messages_dismiss(tui);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = keys_command(tui, key, &error);
    if (error)
        session_print(tui->session, CHANNEL_ERROR, "%s", error->message);
    if (text && count && (g_str_equal(text, "move last") || g_str_equal(text, "move first"))) {
        tui_execute(tui, label_printf("jump %u", count).text);
        return;
    }
    for (unsigned left = CLAMP(count, 1, MOST_REPEATS); text && left > 0; left--) {
        messages_dismiss(tui);
        if (!tui_execute(tui, text) || interrupt_requested() || tui->dialogue ||
            tui->session->quitting)
            break;
    }
}

static void use_idle_time(Tui *tui)
{
    if (pressure_panes_are_stale(tui))
        pressure_panes_refresh(tui);
    if (inspector_wants_why(tui))
        inspector_ask_why(tui);
    if (editor_notices_change(tui->session))
        session_print(tui->session, CHANNEL_WARNING, "The file has changed on disk; %s reads it.",
                      keys_find(tui, "reload") ?: "`reload`");
}

/* How long to wait for a key. Slow idle work waits for a longer pause, to keep out of the way. */
static int patience(const Tui *tui)
{
    enum { PAUSE_PER_COST = 8 };
    if (pressure_panes_are_stale(tui))
        return IDLE_MS;
    return inspector_wants_why(tui)
               ? CLAMP(PAUSE_PER_COST * tui->why_milliseconds, IDLE_MS, FILE_WATCH_MS)
               : FILE_WATCH_MS;
}

static void page_long_output(Tui *tui)
{
    int most = MAX(LINES / 2, 1);
    if (messages_height(tui, COLS, most) > most) {
        messages_page(tui, tui->unread, false);
        messages_dismiss(tui);
    }
}

/* The letters of an escape sequence that curses does not know must not run as keys. */
static void skip_sequence(void)
{
    int key = wgetch(stdscr);
    if (key != '[' && key != ERR)
        ungetch(key);
    for (bool inside = key == '['; inside;)
        inside = (key = wgetch(stdscr)) >= ' ' && key < '@';
}

static void serve(Tui *tui)
{
    unsigned count = 0;
    for (hold_dialogues(tui); !tui->session->quitting && !wait_has_ended(); hold_dialogues(tui)) {
        page_long_output(tui);
        screen_draw(tui);
        wrefresh(stdscr);
        int key = tui_read_key(tui, patience(tui));
        if (key == KEY_ESCAPE)
            skip_sequence();
        if (key == KEY_IDLE) {
            use_idle_time(tui);
        } else if (key == KEY_MOUSE) {
            mouse_serve(tui);
        } else if (key >= '0' + !count && key <= '9' &&
                   !g_hash_table_contains(tui->session->bindings, (char[]){key, '\0'})) {
            count = count < UINT_MAX / 10 ? 10 * count + key - '0' : count;
        } else if (key != KEY_RESIZE && key != KEY_GONE) {
            take_key(tui, key, count);
            count = 0;
        }
    }
}

/* Beginning and end. */

static void clear_message(void *message)
{
    g_free(((Message *)message)->text);
}

static void start(Tui *tui, Session *session)
{
    tui->session = tui->view.session = session;
    line_init(&tui->line, session);
    tui->spots = g_array_new(false, false, sizeof(ClickArea));
    tui->messages = g_array_new(false, false, sizeof(Message));
    g_array_set_clear_func(tui->messages, clear_message);
    tui->is_open[PANE_LISTING] = true;

    cbreak();
    noecho();
    nonl();
    curs_set(0);
    keypad(stdscr, true);
    nodelay(stdscr, true);
    idlok(stdscr, true);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY_MS);
    mouseinterval(0);
    mouse_listen(true);
    pen_start_colours();

    wait_begin(release_terminal);
    session->frontend = (Frontend){messages_add, confirm, tui};
    progress_listen(show_progress, tui);
    editor_install(session, release_terminal);
    command_add_group(session, "screen", screen_commands);
}

/* On a middling screen the history is worth its room beside a small function, or if it holds
 * LLVM's passes. What the user's start-up commands opened stays open. */
static void open_first_panes(Tui *tui)
{
    const Function *fn = tui->view.fn;
    bool is_wanted = !fn || fn->size <= SMALL_FUNCTION || history_count(fn) > 1;
    tui->is_open[PANE_HISTORY] |=
        COLS >= (is_wanted ? HISTORY_PANE_COLUMNS_IF_WANTED : HISTORY_PANE_COLUMNS);
    tui->is_open[PANE_INSPECTOR] |= COLS >= INSPECTOR_PANE_COLUMNS;
}

/* What was said too late to be seen goes to the terminal that is left behind. */
static void finish(Tui *tui)
{
    release_terminal();
    progress_listen(NULL, NULL);
    tui->session->frontend = (Frontend){0};
    for (unsigned i = tui->unread; i < tui->messages->len; i++) {
        Message message = g_array_index(tui->messages, Message, i);
        fputs(message.text, message.channel == CHANNEL_RESULT ? stdout : stderr);
    }
    wait_end(tui->session);

    view_clear(&tui->view);
    pattern_clear(&tui->pattern);
    line_clear(&tui->line);
    g_array_unref(tui->spots);
    g_array_unref(tui->messages);
    g_free(tui->why);
    g_free(tui->dialogue_argument);
}

void tui_run(Session *session, Startup *startup, void *data)
{
    (void)setlocale(LC_CTYPE, "");
    Tui *tui = tui_of(session);
    /* Standard input may be the file. */
    tui->input = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    SCREEN *screen = tui->input ? newterm(NULL, stdout, tui->input) : NULL;
    if (screen && tigetstr("cup")) {
        start(tui, session);
        startup(session, data);
        if (session->fn && !session->passes.rules) /* the user's rules do not run unasked */
            stepper_suggest(stepper_of(session, session->fn));
        view_sync(&tui->view, false);
        open_first_panes(tui);
        serve(tui);
        finish(tui);
    } else {
        if (screen)
            endwin();
        repl_run(session, startup, data);
    }
    if (screen)
        delscreen(screen);
    if (tui->input && tui->input != stdin)
        fclose(tui->input);
}
