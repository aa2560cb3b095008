/* The command line that both interfaces read through readline. */
#pragma once

#include "session/command.h"

/* Leaves out readline's old typedefs, one of which is called Function. */
#define _FUNCTION_DEF /* NOLINT(bugprone-reserved-identifier) */
#include <readline/history.h>
#include <readline/readline.h>

typedef struct Line {
    Session *session;
    char *repeat;  /* what an empty line runs, or NULL */
    GString *code; /* a Lua statement that is not finished */
    bool in_lua;   /* at the Lua prompt */
    char *history_path;
} Line;

void line_init(Line *line, Session *session);
void line_clear(Line *line);

/* Reads .inputrc and the saved history, the first time. Set readline's hooks before. */
void line_prepare_readline(Line *line);
const char *line_prompt(const Line *line);

/* Starts reading a line. line_feed then takes one key, and returns true once the line is whole;
 * *typed is then the caller's, and NULL after Ctrl-D. */
void line_start(const char *prompt);
bool line_feed(char **typed);
/* Stops reading, and drops what was typed. */
void line_cancel(void);

/* Takes a typed line. It returns the command to run, which the caller frees, or NULL. */
char *line_accept(Line *line, const char *typed);
/* Drops unfinished Lua, or else leaves the Lua prompt. Returns whether there was either. */
bool line_back_out(Line *line);
/* Whether the next line goes on from this one. */
bool line_continues(const Line *line);

/* Notes a command that was run, for an empty line to repeat. */
void line_note_run(Line *line, const char *text);
