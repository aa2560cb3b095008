/* What each key runs. session->bindings overrides the table. */
#include "ui/tui/tui.h"

typedef struct Binding {
    const char *keys;            /* apart by spaces; or NULL for a heading */
    const char *command, *words; /* at most 23 and 34 characters, to fit 80 columns */
} Binding;

static const Binding bindings[] = {
    {NULL, NULL, "Passes and history"},
    {"s", "step", "make the pass's next rewrite"},
    {"S", "pick step", "choose a pass and step it"},
    {"r", "continue", "run the pass on to its end"},
    {"R", "pick run", "choose a pass and run it"},
    {"Enter", "repeat", "the last step again"},
    {"u", "undo", "undo"},
    {"C-r", "redo", "redo"},
    {"U", "undo --all", "back to the state as read"},
    {"[", "move --back state", "one state back"},
    {"]", "move state", "one state on"},
    {"T", "pick state", "choose a state or an LLVM pass"},
    {"m", "base", "show changes from here, or stop"},
    {NULL, NULL, "At the cursor"},
    {"w", "why .", "what passes would do, or why not"},
    {"B", "blame .", "the pass that made it"},
    {"=", "live .", "what is live here"},
    {"f", "step fold-copies --at=.", "fold this copy or move"},
    {"x", "split %(reg) .", "split this register's range here"},
    {"e", "prompt edit . %(text)", "edit it"},
    {"o", "prompt insert .", "insert before it"},
    {"X", "erase %(line)", "erase it"},
    {"E", "editor", "edit the function in $EDITOR"},
    {NULL, NULL, "Moving"},
    {"j Down", "move down", "down"},
    {"k Up", "move up", "up"},
    {"h Left", "move left", "previous operand"},
    {"l Right", "move right", "next operand"},
    {"Space PageDown C-f", "move page-down", "a page down"},
    {"PageUp C-b", "move page-up", "a page up"},
    {"C-d", "move half-down", "half a page down"},
    {"C-u", "move half-up", "half a page up"},
    {"g Home", "move first", "the top"},
    {"G End", "move last", "the end; 27G goes to line 27"},
    {"}", "move block", "next block"},
    {"{", "move --back block", "previous block"},
    {"d", "move def", "the definition, or branch target"},
    {"*", "move use", "its next use"},
    {"#", "move --back use", "its previous use"},
    {"p", "move peak", "what is live at the VGPR peak"},
    {"y", "move spill", "from a reload to its save, or back"},
    {"c", "move change", "next change"},
    {"C", "move --back change", "previous change"},
    {"b Backspace C-o", "move back", "back from a jump"},
    {"/", "prompt search", "find text, a register or a value"},
    {"n", "search", "next match"},
    {"N", "search --back", "previous match"},
    {"F", "pick function", "choose a function"},
    {NULL, NULL, "Panes"},
    {"H", "pane history", "the history"},
    {"O", "pane cfg", "the control-flow graph"},
    {"i", "pane inspector", "the inspector"},
    {"L", "pane lanes", "the wave's lanes"},
    {"K", "pane peak", "what is live at the peak, by line"},
    {"Y", "pane spills", "the spills, costliest first"},
    {"W", "wave witness", "replay the lane that differs"},
    {"%", "view values", "lanes as hex, integers or floats"},
    {"Tab", "pane", "focus on the next pane"},
    {"Esc C-c", "pane listing", "the listing, without search marks"},
    {NULL, NULL, "The listing"},
    {"P", "pin %(reg)", "pin or unpin the register's column"},
    {"t", "pin --parts %(reg)", "the same, a column for each dword"},
    {"<", "move --back columns", "scroll the columns left"},
    {">", "move columns", "scroll them right"},
    {"a", "view bank", "show one bank, in turn"},
    {"v", "view columns", "wide, narrow or no columns"},
    {"D", "view diff", "changes inline, side by side, off"},
    {".", "view noise", "show or hide $exec, memory, debug"},
    {"A", "view source", "show or hide source lines"},
    {"z", "collapse", "fold the block away, or open it"},
    {"Z", "collapse --all", "the same for every block"},
    {NULL, NULL, "The rest"},
    {":", "prompt", "type a command, such as help"},
    {"V", "verify", "verify the function"},
    {"M", "messages", "all that commands have said"},
    {"F5", "reload", "read the file again"},
    {"C-l", "redraw", "draw the screen again"},
    {"? F1", "keys", "this list"},
    {"q", "quit", "quit"},
};

static Label name_of_key(int key)
{
    enum { FUNCTION_KEYS = 24 };
    static const struct {
        int key;
        const char *name;
    } names[] = {
        {'\r', "Enter"},         {'\n', "Enter"},       {KEY_ENTER, "Enter"},
        {'\t', "Tab"},           {KEY_BTAB, "BTab"},    {KEY_ESCAPE, "Esc"},
        {' ', "Space"},          {RUBOUT, "Backspace"}, {KEY_BACKSPACE, "Backspace"},
        {KEY_UP, "Up"},          {KEY_DOWN, "Down"},    {KEY_LEFT, "Left"},
        {KEY_RIGHT, "Right"},    {KEY_HOME, "Home"},    {KEY_END, "End"},
        {KEY_NPAGE, "PageDown"}, {KEY_PPAGE, "PageUp"}, {KEY_DC, "Delete"},
        {KEY_IC, "Insert"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i].key == key)
            return label_printf("%s", names[i].name);
    if (key > KEY_F0 && key <= KEY_F(FUNCTION_KEYS))
        return label_printf("F%d", key - KEY_F0);
    if (key < ' ')
        return label_printf("C-%c", g_ascii_tolower(UNCTRL(key)));
    return key < RUBOUT ? label_printf("%c", key) : (Label){""};
}

static Label take_key_name(const char **keys)
{
    int length = strcspn(*keys, " ");
    Label name = label_printf("%.*s", length, *keys);
    *keys += length + ((*keys)[length] == ' ');
    return name;
}

static const char *bound_command(const Tui *tui, const char *name)
{
    const char *command = g_hash_table_lookup(tui->session->bindings, name);
    for (size_t i = 0; !command && i < G_N_ELEMENTS(bindings); i++)
        for (const char *keys = bindings[i].keys; keys && *keys;)
            if (g_str_equal(take_key_name(&keys).text, name))
                command = bindings[i].command;
    return command;
}

const char *keys_find(const Tui *tui, const char *command)
{
    GHashTableIter iterator;
    void *key, *value;
    g_hash_table_iter_init(&iterator, tui->session->bindings);
    while (g_hash_table_iter_next(&iterator, &key, &value))
        if (g_str_equal(value, command))
            return key;
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++) {
        if (g_strcmp0(bindings[i].command, command) != 0)
            continue;
        for (const char *keys = bindings[i].keys; *keys;) {
            Label name = take_key_name(&keys);
            if (!g_hash_table_contains(tui->session->bindings, name.text))
                return g_intern_string(name.text);
        }
    }
    return NULL;
}

static bool fill_in(GString *line, const View *view, GError **error)
{
    const Row row = view->cursor.row;
    if (strstr(line->str, "%(reg)")) {
        if (!view->fn || !view_reg(view))
            return diag_fail(error, "the cursor is not on a register");
        g_string_replace(line, "%(reg)", reg_label(view->fn, view_reg(view)).text, 0);
    }
    if (row.block)
        g_string_replace(line, "%(block)", label_printf("bb.%u", row.block->head->number).text, 0);
    if (strstr(line->str, "%(text)") || strstr(line->str, "%(line)")) {
        if (row.kind != ROW_INSTR)
            return diag_fail(error, "the cursor is not on an instruction");
        g_string_replace(line, "%(line)", label_printf("%u", row_line(row)).text, 0);
        g_autoptr(GString) text = g_string_new(NULL);
        print_instr(text, view->fn, row.instr, 0, NULL);
        g_string_replace(line, "%(text)", text->str, 0);
    }
    return true;
}

char *keys_command(Tui *tui, int key, GError **error)
{
    Label name = name_of_key(key);
    const char *command = bound_command(tui, name.text);
    if (!command && *name.text)
        diag_fail(error, "%s does nothing; %s lists the keys", name.text,
                  keys_find(tui, "keys") ?: "`keys`");
    if (!command || !*command)
        return NULL;
    g_autoptr(GString) line = g_string_new(command);
    return fill_in(line, &tui->view, error) ? g_string_free(g_steal_pointer(&line), false) : NULL;
}

static void list_binding(GString *out, const Tui *tui, Binding binding)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    while (*binding.keys) {
        Label name = take_key_name(&binding.keys);
        if (!g_hash_table_contains(tui->session->bindings, name.text))
            g_string_append_printf(keys, "%s ", name.text);
    }
    if (keys->len)
        g_string_append_printf(out, "  %-19s%-24s%s\n", keys->str, binding.command, binding.words);
}

void keys_show(Tui *tui, const char *argument G_GNUC_UNUSED)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GList) own =
        g_list_sort(g_hash_table_get_keys(tui->session->bindings), (GCompareFunc)strcmp);
    for (const GList *key = own; key; key = key->next)
        g_string_append_printf(text, "%s  %-19s%s\n", key == own ? "Your own\n" : "",
                               (char *)key->data, bound_command(tui, key->data));
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++)
        if (bindings[i].keys)
            list_binding(text, tui, bindings[i]);
        else
            g_string_append_printf(text, "%s%s\n", text->len ? "\n" : "", bindings[i].words);
    g_string_append(text, "\nIn the columns\n"
                          "  ^ written   v read   x both   │ live   ┆ partly live   ║ whole-wave\n"
                          "Beside the text\n"
                          "  + added   ~ changed   > moved   - erased, or as it was\n");
    pager_show(tui, "keys", text->str, false);
}
