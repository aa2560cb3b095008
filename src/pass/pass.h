/* What a pass is, and what it can ask of the driver while it runs.
 *
 * The driver asks `next` for an instruction and visits it again and again, until a visit makes no
 * rewrite or the instruction is gone. Each rewrite is one step. The driver may take a rewrite back
 * (for `why` and `skip`), so a pass's own state must not rely on it having stayed.
 */
#pragma once

#include "ir/history.h"
#include "pass/switches.h"

typedef struct PassRun PassRun;

typedef struct Pass {
    const char *name, *help;
    /* Optional. It may set run->state, and must not edit. To decline the whole function, it
     * returns pass_refuse(...); `end` is then not called. */
    bool (*begin)(PassRun *run);
    /* NULL when the pass is done. Erased instructions are passed over. The default walks the
     * function once in layout order, and does not visit what the pass itself inserts. */
    Instr *(*next)(PassRun *run);
    /* Makes at most one rewrite and returns pass_rewrote(...), or returns false, at best through
     * pass_refuse. The driver takes back any edits that come with false. */
    bool (*visit)(PassRun *run, Instr *mi);
    /* Optional: what `why` calls in place of `visit`, on any instruction and straight after
     * `begin`. It is for reaching the same code from the other end, such as from a move's user. */
    bool (*explain)(PassRun *run, Instr *mi);
    void (*end)(PassRun *run);
    bool is_costly; /* `why` passes it over */
    void *data;
} Pass;

/* The passes that a session knows, and their settings. */
typedef struct PassSet {
    Switches switches;
    GPtrArray *passes; /* of const Pass *: ours, then any that scripts add */
    GArray *families;  /* of PassFamily */
    const Pass *rules; /* the Lua rules, whose `visit` fold-copies calls; or NULL */
} PassSet;

/* Passes that are made on demand, such as "llc:NAME". The family owns those that it returns. */
typedef struct PassFamily {
    const char *prefix;
    const Pass *(*find)(const char *full_name, void *data, GError **error);
    void *data;
} PassFamily;

struct PassRun {
    Function *fn;
    const Pass *pass;
    const PassSet *set;
    const Switches *switches;
    void *state;     /* the pass's own */
    GData *attached; /* what others keep for the length of the run */
    GError *error;   /* a pass that cannot go on sets this and returns false or NULL */

    /* The driver's. */
    bool words_steps;    /* false in a filter, where nobody reads reasons */
    GPtrArray *refusals; /* of strings, while `why` is asking; else NULL */
    const char *credit;  /* set by a visit whose rewrite is another's: "rule:NAME" */
    Instr *subject; /* what the step starts from: the visited instruction, unless the visit says */
    Instr *current, *upcoming, *focus;
    Label summary;
    GString *reason;
    GPtrArray *warnings; /* of strings */
    Block *upcoming_block;
    unsigned first_new_id;
    EditMark mark; /* where the proposed rewrite starts */
    bool started, began, finished;
};

/* Both are expressions, true and false, that evaluate their text only if someone will read it.
 * The summary is a Label of a few words, the reason a sentence or two, and a refusal a clause:
 *     return pass_rewrote(run, user, label_printf("64 -> %s", ...), "Folded 64 into %s.", ...);
 *     return pass_refuse(run, "src0 already holds the one literal that %s allows", gpu->name); */
#define pass_rewrote(run, instr, summary, ...)                                                     \
    ((run)->focus = (instr), !(run)->words_steps || pass_word_step(run, summary, __VA_ARGS__))
#define pass_refuse(run, ...) ((run)->refusals ? pass_word_refusal(run, __VA_ARGS__) : pass_no())

bool pass_word_step(PassRun *run, Label summary, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool pass_word_refusal(PassRun *run, const char *format, ...) G_GNUC_PRINTF(2, 3);
static inline bool pass_no(void)
{
    return false;
}

/* A refusal that the user must hear of without asking, since it leaves work undone that the pass
 * exists to do. `run` and `step` report it. It returns false. */
bool pass_warn(PassRun *run, const Instr *mi, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Whether the table knows the instruction; if not, it refuses with the reason. */
bool pass_understands(PassRun *run, const Instr *mi);

extern const Pass pass_saddr_to_vaddr, pass_fold_copies, pass_split, pass_lower_pred_copy,
    pass_expand_copies;
