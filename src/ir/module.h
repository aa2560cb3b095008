/* The functions of one file. */
#pragma once

#include "ir/ir.h"
#include "ir/journal.h"

/* What llc's -mcpu, -mattr, -mtriple and -march say; each may be NULL. */
typedef struct TargetFlags {
    char *cpu, *attributes, *triple, *arch;
} TargetFlags;

void target_flags_clear(TargetFlags *flags);

typedef struct Module {
    Source *source;
    Span ir;              /* the embedded IR module as written, or empty */
    TargetFlags flags;    /* the user's, filled in from the first llc RUN line */
    GPtrArray *functions; /* in file order; it owns them */
    GPtrArray *errors;    /* a GError for each function that could not be read, which stays text */
    GPtrArray *warnings;  /* of strings */
    bool keeps_text;      /* whether the source is .mir, so that writing can copy from it */
    bool is_bare_body;    /* whether it is a body alone, round which writing makes a document */
    GHashTable *by_name;
    GStringChunk *pass_names; /* those that llc's dumps gave */
    GHashTable *gpu_choices;  /* read_choose_gpu's */
    GData *attachments;       /* what higher layers keep with it, as a GLib keyed data list */
    Journal *journal;         /* lent by whoever runs commands on it, or NULL */
} Module;

Module *module_new(Source *source);
void module_free(Module *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Module, module_free)

void module_add(Module *module, Function *fn);
Function *module_find(const Module *module, const char *name);
/* The function, and then those of its module that it names, or that they do, the nearest first. */
GPtrArray *module_reached_from(const Function *start);
