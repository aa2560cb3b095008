/* The command line. */
#pragma once

#include "ir/module.h"

typedef struct Options {
    gboolean repl, batch, json, reprint, for_llc, version;
    char *file, *function, *like, *llc, *output;
    char **settings, **passes, **attributes;
    char **extra_args;
    char *help;          /* the text to print, if --help was given */
    GPtrArray *commands; /* -e, -x and -l in order, as command lines */
    TargetFlags flags;
    char *flags_command; /* what sets the llc and its flags, or NULL */
} Options;

/* Clear the options whether or not it succeeds. */
bool options_parse(Options *options, char **argv, GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)
