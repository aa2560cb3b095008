/* The one command table. A handler returns its result as JSON; text and Lua are views of that. */
#pragma once

#include "session/result.h"
#include "session/session.h"

enum {
    NEEDS_FILE = 1 << 0,
    NEEDS_FUNCTION = 1 << 1, /* so `all` can repeat it, and its result gets a "function" key */
    EDITS = 1 << 2,          /* so it is logged too */
    LOGGED = 1 << 3,         /* needed to replay a session */
    REPEATS = 1 << 4,        /* Enter runs it again */
    UNGROUPED = 1 << 5, /* the commands that it runs are each undone, and kept, by themselves */
    TRAVELS = 1 << 6,   /* it moves through the states, rather than to some instruction */
    MAPS = 1 << 7,      /* it repeats the command that follows it, and gives their "results" */
};

/* What becomes of a result. If it is only shown, a long one may keep just its "text". */
typedef enum Purpose { READ_AND_SHOWN, ONLY_SHOWN } Purpose;

typedef struct Call {
    Session *session;
    const Command *command;
    Function *fn;
    Purpose purpose;
    bool left_source; /* the source was on show, and the command has gone back to the history */
    bool repeated;    /* by `all`, so it will come for the other functions too */
    int count;
    char **words;        /* the arguments that are not options, unquoted; then NULL */
    GHashTable *options; /* see call_option */
} Call;

struct Command {
    const char *name;
    /* The dispatcher checks arguments against this, and the prompt completes from it:
     *     "[--force] [--waves=N] FILE [PLACE]"    "PASS..."    "PLACE TEXT"
     * An option with "=" takes a value. "..." takes any number of words. A last word of TEXT,
     * COMMAND or CODE takes the rest of the line as typed. Lower-case words are literal choices:
     * "[before|after]". ui/complete.c lists the upper-case words that complete. */
    const char *usage;
    const char *summary; /* one line, with no full stop */
    const char *details; /* for `help NAME` and the manual; paragraphs part at a blank line */
    unsigned flags;
    /* A new JSON object, or NULL with an error; all that it changed is then taken back. */
    json_t *(*run)(Call *call, GError **error);
    /* The result as lines of text. Without it, the result's "text" is shown, if it has one. */
    void (*show)(const json_t *result, GString *out);
    const char *group; /* filled in by command_add_group */
    void *data;
    /* Optional: `all` adds each result into one object, and shows that last. */
    void (*tally)(const json_t *result, json_t *totals);
    void (*show_totals)(const json_t *totals, GString *out);
};

/* The rows end with one that has no name. They are copied; a row replaces its namesake. */
void command_add_group(Session *session, const char *group, const Command *rows);
/* Its row stays readable, as it may be running. */
void command_remove(Session *session, const char *name);
/* By name or unique prefix. */
const Command *command_find(const Session *session, const char *name, GError **error);

/* The command that a line starts with. `arguments`, which may be NULL, gets the rest. */
const Command *command_of_line(const Session *session, const char *line, const char **arguments,
                               GError **error);
/* Appends a result as whole lines of text. */
void command_show(const Command *command, const json_t *result, GString *out);
/* Prints a result, as text or as JSON. */
void command_print(Session *session, const Command *command, const json_t *result);

/* Runs a line as one undoable change, and returns the result. */
json_t *command_run(Session *session, const char *line, GError **error);
/* The same, for a caller that has found the line's command. */
json_t *command_call(Session *session, const Command *command, const char *line, Purpose purpose,
                     GError **error);
/* Runs a line and prints its result or its error. Blank lines and # comments do nothing. */
bool command_execute(Session *session, const char *line);
/* Runs a .lua file, or else a file of command lines up to its first error. */
bool command_source(Session *session, const char *path, GError **error);

/* Makes a word safe to put in a command line. The caller frees it. */
char *command_quote(const char *word);

/* The value of "--name=value", "" for a plain "--name", or NULL. Give the name without dashes. */
const char *call_option(const Call *call, const char *name);
/* Reads an argument in any base that C allows. NULL leaves *number as it is. */
bool call_number(const char *word, uint64_t limit, uint64_t *number, GError **error);
/* Finds an argument among names that end with NULL. NULL leaves *index as it is. */
bool call_choice(const char *word, const char *const *names, unsigned *index, GError **error);
