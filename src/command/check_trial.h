/* Two versions of a function, compiled, and what the check made of them. */
#pragma once

#include "command/session.h"
#include "wave/judge.h"

/* A state of a function that is open, or the function of another file. */
typedef struct Version {
    Function *fn;
    Revision *revision;
    Module **file; /* a counted reference, if it is from another file */
    Library *library;
    Program *program;
    Interface *interface;
} Version;

/* Versions and trials are counted, as the debugger may outlast the check that it replays. */
Version *version_new(Function *fn, Revision *revision, Module **file);
void version_release(Version *version);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Version, version_release)
void version_release_file(Module **file);

/* Puts the function in the version's state, and returns the state to come back to. */
Revision *version_visit(const Version *version);
/* Goes there for good, as the user would. It does nothing for another file's function. */
bool version_go_to(Session *session, const Version *version, GError **error);
/* An instruction as it was in that version, with "in" naming its function if that is a callee.
 * NULL if there is none. */
json_t *version_instr(const Version *version, const Program *program, const Instr *mi);
void version_show_instr(const json_t *instr, GString *out);
/* Such as "argument 2 + 16", "LDS + 4" or "@table + 8". */
Label version_address(const Version *version, uint64_t address);

typedef struct Trial {
    Version *versions[2];
    Judgement judgement;
} Trial;

/* NULL on Ctrl-C. */
Trial *trial_run(Version *first, Version *second, Effort effort, GError **error);
void trial_release(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_release)

json_t *trial_result(const Trial *trial);
json_t *trial_witness(const Trial *trial);
void trial_show(const json_t *result, GString *out);
void trial_show_witness(const json_t *witness, GString *out);
/* One short line: "same on 64 waves". */
Label trial_summary(const Trial *trial);

/* The last trial of the function that found a difference, or NULL. It is lent. */
Trial *check_last_difference(Session *session, const Function *fn);
/* Runs a trial of two states, and remembers it if they differ. */
Trial *check_states(Session *session, Function *fn, Revision *before, Revision *after,
                    GError **error);

/* {"value": 5, "hex": "0x00000005"}; with "undefined": true if any of it is. */
json_t *trial_word(Word word);
