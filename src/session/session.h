/* The debugger's state. */
#pragma once

#include "ir/module.h"
#include "pass/driver.h"

#include <jansson.h>

typedef struct Command Command;
typedef struct Session Session;

typedef enum Status {
    STATUS_FINE = 0,
    STATUS_FAULT = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_UNDECIDED = 3,
} Status;

typedef enum Channel { CHANNEL_RESULT, CHANNEL_WARNING, CHANNEL_ERROR } Channel;

/* What an interface does for the commands. Any of the functions may be NULL. */
typedef struct Frontend {
    /* The text is whole lines, and safe to show. By default it goes to stdout or stderr. */
    void (*print)(Channel channel, const char *text, void *data);
    /* Without it, nobody is there to ask. */
    bool (*confirm)(const char *question, void *data);
    void *data;
} Frontend;

/* What script/ does for the commands. */
typedef struct Scripting {
    bool (*run_file)(Session *session, const char *path, GError **error);
    /* Whether a Lua expression holds, with `mi` naming the instruction, which may be NULL. */
    bool (*holds)(Session *session, const char *expression, Function *fn, Instr *mi, bool *result,
                  GError **error);
    /* Extra listing columns. A title is lent, and NULL past the last. The caller frees a cell. */
    const char *(*column_title)(Session *session, unsigned column);
    char *(*column_cell)(Session *session, unsigned column, Function *fn, Instr *mi);
    /* The files that defined the rules and passes in force, in the order loaded. What was defined
     * at the prompt has the path "". */
    GPtrArray *(*pass_files)(Session *session);
} Scripting;

/* Hears of each step that a pass commits. Returning false with an error fails the command. */
typedef bool StepHook(Session *session, Function *fn, Revision *step, void *data, GError **error);

struct Session {
    Module *module; /* NULL until a file is open */
    Function *fn;
    Instr *cursor;         /* what the place "." means; commands that lead somewhere move it */
    char *path;            /* the .mir file that `write` may replace unasked, or NULL */
    unsigned opened_count; /* rises whenever the module is replaced, and its functions freed */

    const char *only_function; /* from --function, while the first file is being opened */
    TargetFlags flags;
    char *llc;              /* from --llc, or NULL */
    char **extra_args;      /* what follows "--": flags for llc, or a script's arguments */
    unsigned write_options; /* from --for-llc and --reprint */
    PassSet passes;

    bool json, interactive, quitting;
    Status status;
    Frontend frontend;
    const Scripting *scripting;
    /* What a key does in the TUI, where init.lua has said: key name -> command line. */
    GHashTable *bindings;

    GPtrArray *commands; /* of const Command * */
    GPtrArray *removed_commands;
    GArray *step_hooks;
    Journal journal;
    bool cursor_was_read;    /* by the running command */
    bool in_pass;            /* a pass is at work, so its scripts may only look */
    GArray *parts;           /* state that one group of commands keeps: see session_part */
    const Command *repeated; /* what `all` is running */
    unsigned depth;          /* of commands that run commands */
};

/* It has no commands until they are installed. */
Session *session_new(void);
void session_free(Session *session);

/* Takes over the module, and reports its errors and warnings. The path may be NULL. */
void session_set_module(Session *session, Module *module, const char *path);
/* Opens any kind of file that mirdbg reads. On failure the session is as it was. */
bool session_open(Session *session, const char *path, GError **error);
void session_select(Session *session, Function *fn);
/* The cursor, or a neighbour if it has been erased. NULL if there is no instruction. */
Instr *session_cursor(Session *session);
/* Of a column that a script adds to listings; NULL past the last. */
const char *session_column_title(Session *session, unsigned column);

/* Declares that the states which the functions have now came from a file, and so are no work. */
void session_mark_opened(Session *session);
/* Declares that every function's present state is in that file, which may be NULL. */
void session_mark_written(Session *session, const char *path);
/* Whether the file at session->path has changed since it was read or written. */
bool session_file_changed(Session *session);
bool session_has_unsaved(Session *session);
/* Asks, if there is someone to ask and something to lose. */
bool session_may_discard(Session *session);

/* Zeroed on first use. `clear`, which may be NULL, runs when the session ends or, if the part is
 * per_module, just before the module is freed. */
typedef struct SessionPart {
    size_t size;
    void (*clear)(void *part);
    bool per_module;
} SessionPart;

void *session_part(Session *session, const SessionPart *part);

/* Makes the text safe to show, and ends it with a newline. */
void session_print(Session *session, Channel channel, const char *format, ...) G_GNUC_PRINTF(3, 4);
void session_print_json(Session *session, const json_t *value);
/* Prints an error, as JSON if need be, and raises the exit status. */
void session_report(Session *session, const GError *error);
/* Bad input outranks a fault, and a fault outranks undecided. */
void session_raise_status(Session *session, Status status);

void session_on_step(Session *session, StepHook *hook, void *data);
bool session_announce_step(Session *session, Function *fn, Revision *step, GError **error);
