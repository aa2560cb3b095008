#include "session/arguments.h"

#include <errno.h>

/* One word of a usage line that is not an option. */
typedef struct UsageWord {
    Span name;
    bool optional, repeats;
} UsageWord;

typedef struct Usage {
    const char *rest;
    int depth; /* of brackets */
} Usage;

static bool next_parameter(Usage *usage, UsageWord *parameter)
{
    while (*(usage->rest += strspn(usage->rest, " "))) {
        Span word = {usage->rest, usage->rest + strcspn(usage->rest, " ")};
        const char *name = word.start + strspn(word.start, "[");
        *parameter = (UsageWord){
            .name = {name, name + strcspn(name, " [].")},
            .optional = usage->depth > 0 || name > word.start,
            .repeats = span_find(word, "..."),
        };
        for (; usage->rest < word.end; usage->rest++)
            usage->depth += (*usage->rest == '[') - (*usage->rest == ']');
        if (!span_starts(parameter->name, "--") && !span_is(parameter->name, "|"))
            return true;
    }
    return false;
}

static bool takes_rest_of_line(UsageWord parameter, Usage after)
{
    UsageWord another;
    return (span_is(parameter.name, "TEXT") || span_is(parameter.name, "COMMAND") ||
            span_is(parameter.name, "CODE")) &&
           !next_parameter(&after, &another);
}

/* A parameter in lower case is a choice of words. */
static bool accepts(UsageWord parameter, const char *word)
{
    g_autofree char *name = g_strndup(parameter.name.start, span_length(parameter.name));
    g_autofree char *lowered = g_ascii_strdown(name, -1);
    g_auto(GStrv) choices = g_strsplit(name, "|", -1);
    return !g_str_equal(name, lowered) || g_strv_contains((const char *const *)choices, word);
}

static bool fail_usage(const Call *call, GError **error, Label problem)
{
    const Command *command = call->command;
    return diag_fail(error, "%s; usage: %s%s%s", problem.text, command->name,
                     *command->usage ? " " : "", command->usage);
}

static char *take_word(const char **text, GError **error)
{
    GString *word = g_string_new(NULL);
    char quote = 0;
    const char *at = *text;
    for (; *at && (quote || !g_ascii_isspace(*at)); at++) {
        if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? 0 : *at;
        else
            g_string_append_c(word, *at);
    }
    *text = at;
    if (quote)
        diag_fail(error, "a %c is never closed", quote);
    return g_string_free(word, quote);
}

/* Where the usage line has "--name", or NULL. */
static const char *find_option(const char *usage, const char *name)
{
    for (const char *at = usage; (at = strstr(at, "--")); at += strlen("--"))
        if (span_is((Span){at + 2, at + 2 + strcspn(at + 2, " =]|[")}, name))
            return at;
    return NULL;
}

static bool parse_option(Call *call, const char **text, GError **error)
{
    g_autofree char *word = take_word(text, error);
    if (!word)
        return false;
    char *name = word + strlen("--"), *value = strchr(name, '=');
    if (value)
        *value++ = '\0';
    const char *declared = find_option(call->command->usage, name);
    if (!declared)
        return fail_usage(call, error, label_printf("there is no option %s", word));
    char follows = declared[strlen(word)];
    if (value ? follows != '=' && follows != '[' : follows == '=')
        return fail_usage(call, error,
                          label_printf(value ? "%s takes no value" : "%s needs a value", word));
    g_hash_table_insert(call->options, g_strdup(name), g_strdup(value ? value : ""));
    return true;
}

static bool parse_words(Call *call, const char *text, GPtrArray *words, GError **error)
{
    Usage usage = {call->command->usage, 0};
    UsageWord parameter;
    bool expects_more = next_parameter(&usage, &parameter);
    while (*(text += strspn(text, " \t\r\n\f"))) {
        bool takes_rest = expects_more && takes_rest_of_line(parameter, usage);
        if (g_str_has_prefix(text, "--") && !(takes_rest && !strstr(call->command->usage, "--"))) {
            if (!parse_option(call, &text, error))
                return false;
            continue;
        }
        if (takes_rest) {
            g_ptr_array_add(words, g_strchomp(g_strdup(text)));
            return true;
        }
        const char *after = text;
        g_autofree char *word = take_word(&after, error);
        if (!word)
            return false;
        if (!expects_more || (!parameter.optional && !accepts(parameter, word)))
            return fail_usage(call, error, label_printf("'%s' is not expected", word));
        bool accepted = accepts(parameter, word);
        if (accepted) {
            g_ptr_array_add(words, g_steal_pointer(&word));
            text = after;
        }
        if (accepted && parameter.repeats)
            parameter.optional = true;
        else
            expects_more = next_parameter(&usage, &parameter);
    }
    for (; expects_more; expects_more = next_parameter(&usage, &parameter))
        if (!parameter.optional)
            return fail_usage(call, error,
                              label_printf("%.*s is missing", SPAN_ARGS(parameter.name)));
    return true;
}

bool arguments_parse(Call *call, const char *text, GError **error)
{
    GPtrArray *words = g_ptr_array_new();
    call->options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    bool parsed = parse_words(call, text, words, error);
    call->count = words->len;
    g_ptr_array_add(words, NULL);
    call->words = (char **)g_ptr_array_free(words, false);
    return parsed;
}

void arguments_clear(Call *call)
{
    g_clear_pointer(&call->words, g_strfreev);
    g_clear_pointer(&call->options, g_hash_table_unref);
}

char *command_quote(const char *word)
{
    if (*word && !strpbrk(word, " \t\r\n\f'\"") && !g_str_has_prefix(word, "--"))
        return g_strdup(word);
    GString *quoted = g_string_new(word);
    g_string_replace(quoted, "'", "'\"'\"'", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '\''), '\''), false);
}

const char *call_option(const Call *call, const char *name)
{
    return g_hash_table_lookup(call->options, name);
}

bool call_number(const char *word, uint64_t limit, uint64_t *number, GError **error)
{
    if (!word)
        return true;
    char *end;
    errno = 0;
    uint64_t value = g_ascii_strtoull(word, &end, 0);
    if (!g_ascii_isdigit(*word) || *end)
        return diag_fail(error, "'%s' is not a number", word);
    if (errno || value > limit)
        return diag_fail(error, "%s is past the limit of %" G_GUINT64_FORMAT, word, limit);
    *number = value;
    return true;
}

bool call_choice(const char *word, const char *const *names, unsigned *index, GError **error)
{
    if (!word)
        return true;
    for (unsigned i = 0; names[i]; i++) {
        if (g_str_equal(word, names[i])) {
            *index = i;
            return true;
        }
    }
    g_autofree char *choices = g_strjoinv(", ", (char **)names);
    return diag_fail(error, "'%s' is not one of %s", word, choices);
}
