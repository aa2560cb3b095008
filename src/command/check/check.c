/* The commands that judge two versions of a function: check, compare and bisect. */
#include "command/check/check.h"

#include "command/bisect.h"
#include "command/groups.h"
#include "session/against.h"
#include "session/open.h"
#include "session/place.h"
#include "text/read/read.h"

#include <sys/stat.h>

enum { MOST_WAVES = 1000 * 1000 };

typedef struct Checks {
    GHashTable *differences; /* Function -> its last Trial that found one */
    Background *background;
    /* The file last compared with, as `all compare` asks for it once for each function. */
    Module **file;
    char *path;
    struct stat status;
} Checks;

static void clear_checks(void *part)
{
    Checks *checks = part;
    g_clear_pointer(&checks->differences, g_hash_table_unref);
    g_clear_pointer(&checks->background, background_free);
    g_clear_pointer(&checks->file, version_release_file);
    g_free(checks->path);
}

static Checks *checks_of(Session *session)
{
    static const SessionPart part = {
        .size = sizeof(Checks), .clear = clear_checks, .per_module = true};
    Checks *checks = session_part(session, &part);
    if (!checks->differences) {
        checks->differences =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)trial_release);
        checks->background = background_new();
    }
    return checks;
}

bool check_poll(Session *session, bool *news)
{
    return session->fn && background_poll(checks_of(session)->background, session->fn, news);
}

StepVerdict check_verdict(Session *session, const Revision *revision, Label *words)
{
    return background_verdict(checks_of(session)->background, revision, words);
}

Revision *check_first_failure(Session *session, Function *fn)
{
    return background_first_failure(checks_of(session)->background, fn);
}

bool version_go_to(Session *session, const Version *version, GError **error)
{
    if (version->file || version->is_source || version->revision == history_current(version->fn))
        return true;
    json_t *moved =
        command_run(session, label_printf("goto %u", version->revision->number).text, error);
    json_decref(moved);
    return moved;
}

Trial *check_last_difference(Session *session, const Function *fn)
{
    return g_hash_table_lookup(checks_of(session)->differences, fn);
}

void check_remember(Session *session, Trial *trial)
{
    const Version *first = trial->versions[0];
    Function *fn = trial->versions[first->is_source || first->file]->fn;
    if (trial->judgement.verdict == VERDICT_DIFFERS)
        g_hash_table_insert(checks_of(session)->differences, fn, g_rc_box_acquire(trial));
}

Trial *check_states(Session *session, Function *fn, Revision *before, Revision *after,
                    GError **error)
{
    Trial *trial = trial_of_states(fn, before, after, error);
    if (trial)
        check_remember(session, trial);
    return trial;
}

bool check_read_effort(const Call *call, Effort *effort, GError **error)
{
    uint64_t waves = 0;
    *effort = (Effort){.skips_proof = call_option(call, "no-proof")};
    if (!call_number(call_option(call, "seed"), UINT32_MAX, &effort->seed, error) ||
        !call_number(call_option(call, "waves"), MOST_WAVES, &waves, error))
        return false;
    effort->waves = waves;
    return true;
}

void check_raise_status(Session *session, const json_t *result)
{
    const char *verdict = result_text(result, "verdict");
    if (g_str_equal(verdict, verdict_name(VERDICT_DIFFERS)))
        session_raise_status(session, STATUS_FAULT);
    if (g_str_equal(verdict, verdict_name(VERDICT_UNDECIDED)))
        session_raise_status(session, STATUS_UNDECIDED);
}

/* It takes over the trial, which may be NULL. */
static json_t *report_trial(Session *session, Trial *taken)
{
    g_autoptr(Trial) trial = taken;
    if (!trial)
        return NULL;
    json_t *result = trial_result(trial);
    check_remember(session, trial);
    check_raise_status(session, result);
    return result;
}

static json_t *check_report(Call *call, Version *first, Version *second, GError **error)
{
    Effort effort;
    return check_read_effort(call, &effort, error)
               ? report_trial(call->session, trial_run(first, second, effort, error))
               : NULL;
}

static json_t *check_from_start(Call *call, Revision *revision, GError **error)
{
    Effort effort;
    return check_read_effort(call, &effort, error)
               ? report_trial(call->session, trial_from_start(call->fn, revision, effort, error))
               : NULL;
}

static json_t *check_against(Call *call, GError **error)
{
    Function *other = against_find(call->session, call->fn, error);
    if (!other)
        return NULL;
    g_autoptr(Version) first =
        version_new(other, history_current(other), against_file(call->session));
    g_autoptr(Version) second = version_new(call->fn, history_current(call->fn), NULL);
    return check_report(call, first, second, error);
}

static json_t *run_check(Call *call, GError **error)
{
    if (!call->count && against_module(call->session) && !call_option(call, "own"))
        return check_against(call, error);
    Revision *after = call->count > 1 ? place_find_state(call->fn, call->words[1], error)
                                      : history_current(call->fn);
    if (!after)
        return NULL;
    if (!call->count || g_str_equal(call->words[0], "source"))
        return check_from_start(call, after, error);
    Revision *before = place_find_state(call->fn, call->words[0], error);
    if (!before)
        return NULL;
    g_autoptr(Version) first = version_new(call->fn, before, NULL);
    g_autoptr(Version) second = version_beside(first, after);
    return check_report(call, first, second, error);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static Module **other_file(Session *session, const char *path, GError **error)
{
    Checks *checks = checks_of(session);
    struct stat status = {0};
    bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    /* A pipe can be read only once. */
    if (g_strcmp0(path, checks->path) == 0 &&
        (!is_regular || is_same_file(&status, &checks->status)))
        return checks->file;
    /* llc's output has no RUN line, so the other file is taken to be for the same GPU. */
    LoadOptions options = session_load_options(session);
    options.target = &session->module->flags;
    Module *module = load_file(path, &options, error);
    if (!module)
        return NULL;
    g_clear_pointer(&checks->file, version_release_file);
    g_free(checks->path);
    checks->path = g_strdup(path);
    checks->status = status;
    return checks->file = g_rc_box_dup(sizeof module, &module);
}

static json_t *run_compare(Call *call, GError **error)
{
    Module **file = other_file(call->session, call->words[0], error);
    Function *namesake = file ? module_find(*file, call->fn->name) : NULL;
    if (file && !namesake && (*file)->errors->len)
        diag_fail(error, "%s has no function %s that can be read\n%s", call->words[0],
                  call->fn->name, ((GError *)(*file)->errors->pdata[0])->message);
    else if (file && !namesake)
        diag_fail(error, "%s has no function %s", call->words[0], call->fn->name);
    if (!namesake)
        return NULL;
    g_autoptr(Version) first = version_new(call->fn, history_current(call->fn), NULL);
    g_autoptr(Version) second = version_new(namesake, history_current(namesake), file);
    return check_report(call, first, second, error);
}

const Command check_commands[] = {
    {"check", "[--waves=N] [--seed=N] [--no-proof] [--own] [STATE] [STATE]",
     "Check that the function still computes what it did",
     "Holds the function as it is now against the function as it was read, and against its source "
     "if the file is IR. A STATE from 'history' "
     "takes the place of the first, and another of the second. While 'against' has a second "
     "compile open, that is the "
     "first, unless --own or a STATE is given. If the two cannot be proved the "
     "same, it runs both on the same simulated waves, and compares the memory that they write, the "
     "arguments of their calls and their results.\n\n"
     "The verdict is \"same\", \"differs\" with a witness that 'wave witness' replays, or "
     "\"undecided\" with the cause. --waves sets how many waves to compare, --seed the first seed "
     "to try, and --no-proof leaves the verdict to the waves. See mirdbg-check(7).",
     NEEDS_FUNCTION, .run = run_check, .show = trial_show},
    {"compare", "[--waves=N] [--seed=N] [--no-proof] FILE",
     "Check the function against its namesake in another file",
     "As 'check', with the present state first and FILE's second. FILE may be anything that 'open' "
     "takes; of IR or a log, the last state is used. The two may be at different stages, such as "
     "SSA form and final code. Where the first's result is undefined, the second may give "
     "anything.",
     NEEDS_FUNCTION, .run = run_compare, .show = trial_show},
    {"bisect", "[--waves=N] [--seed=N] [--no-proof]",
     "Find the first pass that changed the function's result",
     "Checks each state up to the present one, starting from the source if the file is IR, and "
     "goes "
     "to the first that differs. If none does but some cannot be judged, the verdict is "
     "\"undecided\". 'all bisect' uses every core, and ends with one line for the whole file. See "
     "mirdbg-check(7).",
     NEEDS_FUNCTION | LOGGED | TRAVELS, .run = bisect_command_run, .show = bisect_command_show,
     .tally = bisect_command_tally, .show_totals = bisect_command_show_totals},
    {0},
};
