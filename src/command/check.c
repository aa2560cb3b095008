/* The commands that judge two versions of a function: check, compare and bisect. */
#include "command/check.h"

#include "base/interrupt.h"
#include "command/groups.h"
#include "session/open.h"
#include "session/place.h"
#include "text/read.h"

#include <sys/stat.h>

enum { MOST_WAVES = 1000 * 1000, LONGEST_SCAN = 256 };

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
    if (version->file || version->revision == history_current(version->fn))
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

static Trial *try_versions(Session *session, Version *first, Version *second, Effort effort,
                           GError **error)
{
    Trial *trial = trial_run(first, second, effort, error);
    if (trial && trial->judgement.verdict == VERDICT_DIFFERS)
        g_hash_table_insert(checks_of(session)->differences, first->fn, g_rc_box_acquire(trial));
    return trial;
}

Trial *check_states(Session *session, Function *fn, Revision *before, Revision *after,
                    GError **error)
{
    g_autoptr(Version) first = version_new(fn, before, NULL);
    g_autoptr(Version) second = version_new(fn, after, NULL);
    return try_versions(session, first, second, (Effort){0}, error);
}

json_t *check_revisions(Session *session, Function *fn, Revision *before, Revision *after,
                        GError **error)
{
    g_autoptr(Trial) trial = check_states(session, fn, before, after, error);
    return trial ? trial_result(trial) : NULL;
}

static bool read_effort(const Call *call, Effort *effort, GError **error)
{
    uint64_t waves = 0;
    *effort = (Effort){0};
    if (!call_number(call_option(call, "seed"), UINT32_MAX, &effort->seed, error) ||
        !call_number(call_option(call, "waves"), MOST_WAVES, &waves, error))
        return false;
    effort->waves = waves;
    return true;
}

static json_t *report(Session *session, const Trial *trial)
{
    static const Status statuses[] = {STATUS_FINE, STATUS_FAULT, STATUS_UNDECIDED};
    session_raise_status(session, statuses[trial->judgement.verdict]);
    return trial_result(trial);
}

json_t *check_report(Call *call, Version *first, Version *second, GError **error)
{
    Effort effort;
    g_autoptr(Trial) trial = read_effort(call, &effort, error)
                                 ? try_versions(call->session, first, second, effort, error)
                                 : NULL;
    return trial ? report(call->session, trial) : NULL;
}

static Revision *state_or(const Call *call, int index, Revision *fallback, GError **error)
{
    return index < call->count ? place_find_state(call->fn, call->words[index], error) : fallback;
}

static json_t *run_check(Call *call, GError **error)
{
    Revision *before = state_or(call, 0, history_root(call->fn), error);
    Revision *after = before ? state_or(call, 1, history_current(call->fn), error) : NULL;
    if (!after)
        return NULL;
    g_autoptr(Version) first = version_new(call->fn, before, NULL);
    g_autoptr(Version) second = version_new(call->fn, after, NULL);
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

/* Each state is judged against the earliest one that is a sound reference, and not against the one
 * before it: late states no longer say which values are undefined. */
typedef struct Bisection {
    Call *call;
    Effort effort;
    GPtrArray *path; /* of the revisions that changed something, from the root on */
    Version *reference;
    Trial *last;
    json_t *undecided;
    unsigned checks;
} Bisection;

static GPtrArray *path_to(Revision *last)
{
    GPtrArray *path = g_ptr_array_new();
    for (Revision *revision = last; revision; revision = revision->parent)
        if (revision->change_count || !revision->parent)
            g_ptr_array_add(path, revision);
    for (unsigned low = 0, high = path->len - 1; low < high; low++, high--) {
        void *swapped = path->pdata[low];
        path->pdata[low] = path->pdata[high];
        path->pdata[high] = swapped;
    }
    return path;
}

static bool try_state(Bisection *bisection, unsigned index, GError **error)
{
    Call *call = bisection->call;
    g_autoptr(Version) version = version_new(call->fn, bisection->path->pdata[index], NULL);
    progress_report("bisecting", index, bisection->path->len);
    g_clear_pointer(&bisection->last, trial_release);
    bisection->last =
        try_versions(call->session, bisection->reference, version, bisection->effort, error);
    bisection->checks++;
    return bisection->last;
}

static bool differs(const Bisection *bisection)
{
    return bisection->last && bisection->last->judgement.verdict == VERDICT_DIFFERS;
}

/* Narrows down a stretch that is fine at `good` and differs at *bad. */
static bool narrow(Bisection *bisection, unsigned good, unsigned *bad, GError **error)
{
    while (good + 1 < *bad) {
        unsigned middle = (good + *bad) / 2;
        if (!try_state(bisection, middle, error))
            return false;
        *(differs(bisection) ? bad : &good) = middle;
    }
    return differs(bisection) || try_state(bisection, *bad, error);
}

static void move_on(Bisection *bisection, unsigned index)
{
    const Trial *trial = bisection->last;
    bool undecided = trial->judgement.verdict == VERDICT_UNDECIDED;
    if (undecided) {
        json_t *state = result_revision(bisection->path->pdata[index]);
        json_object_set_new(state, "cause", result_string(trial->judgement.cause.text));
        json_array_append_new(bisection->undecided, state);
    }
    if ((undecided && trial->judgement.culprit_side == 0) ||
        bisection->reference->program->has_illegal_copies) {
        version_release(bisection->reference);
        bisection->reference = g_rc_box_acquire(trial->versions[1]);
    }
}

/* A later pass may hide a fault, so every state is tried unless there are very many. */
static bool scan(Bisection *bisection, unsigned *culprit, GError **error)
{
    unsigned last = bisection->path->len - 1, stride = last / LONGEST_SCAN + 1, good = 0;
    do {
        *culprit = MIN(good + stride, last);
        if (!try_state(bisection, *culprit, error))
            return false;
        if (differs(bisection))
            return narrow(bisection, good, culprit, error);
        move_on(bisection, *culprit);
        good = *culprit;
    } while (good < last);
    return true;
}

static json_t *describe_bisection(Bisection *bisection, const Revision *culprit)
{
    json_t *result = report(bisection->call->session, bisection->last);
    const json_t *first_undecided = json_array_get(bisection->undecided, 0);
    if (differs(bisection)) {
        json_object_set_new(result, "pass", result_string(culprit->pass));
        json_object_set_new(result, "state", result_revision(culprit));
    } else if (first_undecided) {
        session_raise_status(bisection->call->session, STATUS_UNDECIDED);
        json_object_set_new(result, "verdict", json_string("undecided"));
        json_object_set(result, "cause", json_object_get(first_undecided, "cause"));
        json_object_del(result, "summary");
    }
    json_object_set_new(result, "checks", json_integer(bisection->checks));
    json_object_set(result, "undecided", bisection->undecided);
    return result;
}

static json_t *run_bisect(Call *call, GError **error)
{
    g_autoptr(GPtrArray) path = path_to(history_current(call->fn));
    Bisection bisection = {call, .path = path, .undecided = json_array(),
                           .reference = version_new(call->fn, path->pdata[0], NULL)};
    unsigned culprit;
    bool done = read_effort(call, &bisection.effort, error) && scan(&bisection, &culprit, error);
    json_t *result = done ? describe_bisection(&bisection, path->pdata[culprit]) : NULL;
    if (result && differs(&bisection) &&
        !version_go_to(call->session, bisection.last->versions[1], error))
        g_clear_pointer(&result, json_decref);
    version_release(bisection.reference);
    g_clear_pointer(&bisection.last, trial_release);
    json_decref(bisection.undecided);
    return result;
}

static void show_bisect(const json_t *result, GString *out)
{
    const json_t *state = json_object_get(result, "state"),
                 *undecided = json_object_get(result, "undecided");
    long checks = result_number(result, "checks");
    if (state)
        g_string_append_printf(
            out, "%s is the first pass to change the result. Now at its state, %ld: %s\n",
            result_text(result, "pass"), result_number(state, "number"),
            result_text(state, "summary"));
    else
        g_string_append_printf(out, "No change of result was found in %ld state%s.\n", checks,
                               result_plural(checks));
    if (json_array_size(undecided))
        g_string_append_printf(out, "%zu could not be judged, from state %ld (%s) on.\n",
                               json_array_size(undecided),
                               result_number(json_array_get(undecided, 0), "number"),
                               result_text(json_array_get(undecided, 0), "pass"));
    trial_show(result, out);
}

const Command check_commands[] = {
    {"check", "[--waves=N] [--seed=N] [STATE] [STATE]",
     "Test that the function still computes what it did",
     "Runs the function as it was read and as it is now on the same simulated waves, and compares "
     "the memory that they write, the arguments of their calls and their results. A STATE from "
     "'history' takes the place of the first, and another of the second.\n\n"
     "The verdict is \"same\", \"differs\" with a witness that 'wave witness' replays, or "
     "\"undecided\" with the cause. \"Same\" is a test, not a proof. --waves sets how many waves "
     "to compare, and --seed the first seed to try. See mirdbg-wave(7).",
     NEEDS_FUNCTION, .run = run_check, .show = trial_show},
    {"compare", "[--waves=N] [--seed=N] FILE",
     "Test the function against its namesake in another file",
     "As 'check', with the present state first and FILE's second. They may be at different "
     "stages, such as SSA form and final code. Where the first's result is undefined, the second "
     "may give anything.",
     NEEDS_FUNCTION, .run = run_compare, .show = trial_show},
    {"bisect", "[--waves=N] [--seed=N]", "Find the first pass that changed the function's result",
     "Runs 'check' on each state from the function as it was read up to the present one, and "
     "names the first that differs, with the witness. States that cannot be judged are listed and "
     "passed over.",
     NEEDS_FUNCTION | UNGROUPED, .run = run_bisect, .show = show_bisect},
    {0},
};
