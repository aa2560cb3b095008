/* readline on the screen's last row. curses owns the terminal: it reads the bytes, and draws the
 * line that readline holds. */
#include "ui/tui/tui.h"

enum { SEQUENCE_MS = 25, MOST_LISTED = 400 };

/* readline's callbacks take no argument of ours. */
static Tui *prompting;

static int next_byte(FILE *stream G_GNUC_UNUSED)
{
    int key;
    do
        key = tui_read_key(prompting, WAIT_FOREVER);
    while (key >= KEY_MIN && key != KEY_GONE);
    return key == KEY_GONE ? CTRL('g') : key;
}

static int has_byte(void)
{
    int key = tui_read_key(prompting, SEQUENCE_MS);
    return key < KEY_MIN && ungetch(key) == OK;
}

static void draw_nothing(void)
{
}

static void list_matches(char **matches, int count, int longest G_GNUC_UNUSED)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 1; i <= MIN(count, MOST_LISTED); i++) {
        const char *slash = rl_filename_completion_desired ? strrchr(matches[i], '/') : NULL;
        g_string_append_printf(text, "%s%s", i > 1 ? "  " : "", slash ? slash + 1 : matches[i]);
    }
    messages_dismiss(prompting);
    session_print(prompting->session, CHANNEL_RESULT, "%s%s", text->str,
                  count > MOST_LISTED ? "  ..." : "");
}

static int redraw(int count G_GNUC_UNUSED, int key G_GNUC_UNUSED)
{
    clearok(curscr, true);
    return 0;
}

static void prepare_readline(Tui *tui)
{
    if (prompting)
        return;
    prompting = tui;
    rl_instream = tui->input;
    rl_outstream = fopen("/dev/null", "we");
    rl_prep_term_function = NULL;
    rl_deprep_term_function = NULL;
    rl_getc_function = next_byte;
    rl_input_available_hook = has_byte;
    rl_redisplay_function = draw_nothing;
    rl_completion_display_matches_hook = list_matches;
    /* With a display of our own, readline does not look these up in terminfo. */
    rl_bind_keyseq("\\e[1~", rl_beg_of_line);
    rl_bind_keyseq("\\e[4~", rl_end_of_line);
    rl_bind_keyseq("\\e[3~", rl_delete);
    rl_bind_key(CTRL('l'), redraw);
    rl_variable_bind("show-all-if-ambiguous", "on");
    rl_variable_bind("enable-bracketed-paste", "off");
    line_prepare_readline(&tui->line);
}

/* A long line scrolls, to keep the cursor in sight. */
static void draw_line(void)
{
    Pen pen = screen_bottom_pen();
    const char *prompt = rl_display_prompt ?: "";
    int point =
        pen_width(span_of(prompt)) + pen_width((Span){rl_line_buffer, rl_line_buffer + rl_point});
    int shift = MAX(point - COLS + 2, 0);
    pen.x -= shift;
    pen_put(&pen, A_BOLD, prompt);
    pen_span(&pen, STYLE_PLAIN, (Span){rl_line_buffer, rl_line_buffer + rl_end});
    wmove(stdscr, pen.y, point - shift);
    wrefresh(stdscr);
}

/* Esc alone backs out, unless vi mode needs it; so does rubbing out past the start. */
static bool backs_out(int key)
{
    if (key == KEY_ESCAPE)
        return rl_get_keymap() != vi_insertion_keymap && !RL_ISSTATE(RL_STATE_ISEARCH) &&
               !has_byte();
    bool rubs_out = key == RUBOUT || key == CTRL('h');
    return tui_key_cancels(key) || (rubs_out && rl_end == 0 && !RL_ISSTATE(RL_STATE_ISEARCH));
}

char *prompt_read(Tui *tui, const char *prompt, const char *start, void (*draw)(Tui *tui))
{
    prepare_readline(tui);
    mouse_listen(false);
    keypad(stdscr, false);
    curs_set(1);
    line_start(prompt);
    rl_insert_text(start);

    char *typed = NULL;
    for (bool is_whole = false; !is_whole;) {
        if (draw)
            draw(tui);
        draw_line();
        int key = tui_read_key(tui, WAIT_FOREVER);
        if (backs_out(key)) {
            line_cancel();
            break;
        }
        if (key < KEY_MIN && ungetch(key) == OK)
            is_whole = line_feed(&typed);
    }
    curs_set(0);
    keypad(stdscr, true);
    mouse_listen(true);
    return typed;
}

void prompt_run(Tui *tui, const char *start)
{
    do {
        g_autofree char *typed = prompt_read(tui, line_prompt(&tui->line), start, screen_draw);
        start = "";
        messages_dismiss(tui);
        g_autofree char *text = typed ? line_accept(&tui->line, typed) : NULL;
        if (!typed)
            line_back_out(&tui->line);
        if (!text)
            continue;
        session_print(tui->session, CHANNEL_RESULT, "(mirdbg) %s", text);
        messages_dismiss(tui);
        tui_execute(tui, text);
    } while (line_continues(&tui->line) && !tui->session->quitting);
}
