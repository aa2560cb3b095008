/* A later pass may hide a fault, so every state is judged. Each is held against an early state, the
 * reference, and not against the one before it: late states no longer say which values are
 * undefined. The source, generic code and code with illegal copies leave too much open to be the
 * reference for long, so they serve only up to the first state that is none of these. The history
 * thus falls into stretches, each with a reference.
 *
 * A state that is proved equal to the one before it needs no wave. For the rest, one full search
 * holds the reference against the stretch's last state, and the states between are run on a sample
 * of its waves, which reaches all that the search did and includes any witness. When a state
 * differs, the stretch is cut short before it and searched again, so the state before the culprit
 * has always had a full search. */
#include "check/bisect.h"

#include "base/interrupt.h"
#include "check/source/source.h"
#include "llc/capture.h"

/* Of a longer stretch only this many states are judged, until one differs. */
enum { LONGEST_SCAN = 256 };
/* How many of the states before it a proof may start from. */
enum { PROOF_REACH = 6 };

typedef struct BisectRun {
    Function *fn;
    Effort effort;
    GPtrArray *path; /* of the revisions that changed something, from the root on */
    Version *root;   /* whose library of callees the others share */
    Bisection *result;
} BisectRun;

typedef struct BisectStretch {
    Version *reference;
    unsigned first, last; /* on the path */
    Version *last_version;
    Trial *searched; /* the reference against the last state, once that is needed */
    Sample *sample;
} BisectStretch;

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

/* The function stays at that state, as the next one is likely to be near. */
static Version *version_at(const BisectRun *run, unsigned index)
{
    history_visit(run->fn, run->path->pdata[index]);
    return index ? version_beside(run->root, run->path->pdata[index]) : g_rc_box_acquire(run->root);
}

static unsigned stride_over(unsigned first, unsigned last)
{
    return (last - first) / LONGEST_SCAN + 1;
}

static bool is_lasting_reference(const Version *version)
{
    const Program *program = version->program;
    return !program->is_generic && !program->has_illegal_copies && !program->unsupported;
}

static void find_stretch_end(const BisectRun *run, BisectStretch *stretch)
{
    unsigned end = run->path->len - 1, stride = stride_over(stretch->first, end);
    stretch->last = is_lasting_reference(stretch->reference) ? end : stretch->first;
    while (stretch->last < end && !interrupt_requested()) {
        g_autoptr(Version) version = version_at(run, stretch->last);
        if (is_lasting_reference(version)) {
            stretch->last_version = g_steal_pointer(&version);
            return;
        }
        stretch->last = MIN(stretch->last + stride, end);
    }
}

static Version *version_in(const BisectRun *run, BisectStretch *stretch, unsigned index)
{
    if (index != stretch->last)
        return version_at(run, index);
    if (!stretch->last_version)
        stretch->last_version = version_at(run, index);
    return g_rc_box_acquire(stretch->last_version);
}

static bool search_stretch(const BisectRun *run, BisectStretch *stretch, GError **error)
{
    if (stretch->searched)
        return true;
    g_autoptr(Version) last = version_in(run, stretch, stretch->last);
    stretch->sample = sample_new();
    stretch->searched = trial_new(stretch->reference, last);
    return trial_search(stretch->searched, run->effort, stretch->sample, error);
}

static Trial *test_state(const BisectRun *run, BisectStretch *stretch, Version *version,
                         GError **error)
{
    if (!search_stretch(run, stretch, error))
        return NULL;
    if (version == stretch->last_version)
        return g_rc_box_acquire(stretch->searched);
    g_autoptr(Trial) trial = trial_new(stretch->reference, version);
    return trial_replay(trial, stretch->sample, error) ? g_steal_pointer(&trial) : NULL;
}

static bool differs(const Trial *trial)
{
    return trial->judgement.verdict == VERDICT_DIFFERS;
}

/* The state just before may no longer say which values are undefined, where an earlier one does. */
static bool inspect_state(Trial *trial, const GPtrArray *equals, Effort effort)
{
    if (trial_inspect(trial, equals->len ? equals->pdata[0] : NULL, effort))
        return true;
    for (unsigned i = 1; i < equals->len && trial_is_unproved(trial); i++)
        if (trial_prove_from(trial, equals->pdata[i]))
            return true;
    return false;
}

/* `equals` are the states just before, the latest first, as far back as they are the same. */
static Trial *judge_state(const BisectRun *run, BisectStretch *stretch, const GPtrArray *equals,
                          unsigned index, GError **error)
{
    g_autoptr(Version) version = version_in(run, stretch, index);
    g_autoptr(Trial) trial = trial_new(stretch->reference, version);
    progress_report("bisecting", index, run->path->len);
    if (inspect_state(trial, equals, run->effort)) {
        /* What the search found of the last state stands, whatever is proved of its last step. */
        bool is_searched = index == stretch->last && stretch->searched && !differs(trial);
        return interrupt_check(error) ? g_rc_box_acquire(is_searched ? stretch->searched : trial)
                                      : NULL;
    }
    if (!trial_is_unproved(trial)) {
        Trial *tested = test_state(run, stretch, version, error);
        if (tested)
            trial_raise_doubt(tested, trial->doubt);
        return tested;
    }

    /* A search of its own aims at what the proof doubts, but the stretch's may have a witness. */
    if (!trial_search(trial, run->effort, NULL, error))
        return NULL;
    if (differs(trial))
        return g_steal_pointer(&trial);
    g_autoptr(Trial) tested = test_state(run, stretch, version, error);
    return tested ? g_rc_box_acquire(differs(tested) ? tested : trial) : NULL;
}

static void keep_trial(Trial **kept, Trial *trial)
{
    g_clear_pointer(kept, trial_release);
    *kept = g_rc_box_acquire(trial);
}

static void note_undecided(Bisection *result, Revision *revision, Label cause, Trial *trial)
{
    if (!result->undecided->len && trial)
        keep_trial(&result->obstacle, trial);
    g_array_append_vals(result->undecided, &(UndecidedState){revision, cause}, 1);
}

static void note_verdict(Bisection *result, Trial *trial)
{
    const Judgement *judgement = &trial->judgement;
    result->checks++;
    result->proved += judgement->proved;
    if (judgement->verdict == VERDICT_UNDECIDED)
        note_undecided(result, trial->versions[1]->revision, judgement->cause, trial);
    else if (!result->culprit &&
             (!judgement->proved || !result->trial || result->trial->judgement.proved))
        keep_trial(&result->trial, trial);
}

/* Judges the states from `first` to `last`, up to one that differs. That becomes the culprit, and
 * *culprit its index. */
static bool scan(const BisectRun *run, BisectStretch *stretch, unsigned first, unsigned last,
                 unsigned *culprit, GError **error)
{
    unsigned stride = stride_over(first, last);
    g_autoptr(GPtrArray) equals = g_ptr_array_new_with_free_func((GDestroyNotify)version_release);
    g_ptr_array_add(equals, g_rc_box_acquire(stretch->reference));
    for (unsigned from = first, index; from <= last; from = index + 1) {
        index = MIN(from + stride - 1, last);
        g_autoptr(Trial) trial = judge_state(run, stretch, equals, index, error);
        if (!trial)
            return false;
        if (differs(trial)) {
            keep_trial(&run->result->trial, trial);
            run->result->culprit = run->path->pdata[index];
            *culprit = index;
            return from == index || scan(run, stretch, from, index - 1, culprit, error);
        }
        note_verdict(run->result, trial);
        g_ptr_array_insert(equals, 0, g_rc_box_acquire(trial->versions[1]));
        g_ptr_array_set_size(
            equals, trial->judgement.verdict == VERDICT_SAME ? MIN(equals->len, PROOF_REACH) : 0);
    }
    return true;
}

static void forget_search(BisectStretch *stretch)
{
    g_clear_pointer(&stretch->last_version, version_release);
    g_clear_pointer(&stretch->searched, trial_release);
    g_clear_pointer(&stretch->sample, sample_free);
}

static void clear_stretch(BisectStretch *stretch)
{
    forget_search(stretch);
    version_release(stretch->reference);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BisectStretch, clear_stretch)

/* Takes back the verdicts since the result was as `earlier`. */
static void rewind_result(Bisection *result, const Bisection *earlier, unsigned undecided)
{
    result->checks = earlier->checks;
    result->proved = earlier->proved;
    g_array_set_size(result->undecided, undecided);
    if (!undecided)
        g_clear_pointer(&result->obstacle, trial_release);
}

static bool judge_stretch(const BisectRun *run, BisectStretch *stretch, GError **error)
{
    Bisection earlier = *run->result;
    unsigned undecided = earlier.undecided->len;
    find_stretch_end(run, stretch);
    for (;;) {
        unsigned culprit = UINT_MAX;
        if (!scan(run, stretch, stretch->first, stretch->last, &culprit, error))
            return false;
        if (culprit == UINT_MAX || culprit == stretch->first)
            return true;
        rewind_result(run->result, &earlier, undecided);
        forget_search(stretch);
        stretch->last = culprit - 1;
    }
}

/* Sets *settled to the last state that it has judged. If the source cannot serve for all of its
 * stretch, it says so and leaves that stretch to the root. */
static bool judge_against_source(const BisectRun *run, unsigned *settled, GError **error)
{
    Bisection *result = run->result;
    Label why_not;
    g_autoptr(GError) fault = NULL;
    Version *source = source_version(run->fn, &why_not, &fault);
    if (fault)
        return g_propagate_error(error, g_steal_pointer(&fault)), false;
    if (!source) {
        if (*why_not.text)
            note_undecided(result, NULL, why_not, NULL);
        return true;
    }
    g_auto(BisectStretch) stretch = {.reference = source};
    if (!judge_stretch(run, &stretch, error))
        return false;
    result->from_source = result->culprit || !result->obstacle;
    if (result->from_source) {
        *settled = stretch.last;
        return true;
    }
    g_autoptr(Trial) obstacle = g_steal_pointer(&result->obstacle);
    g_clear_pointer(&result->trial, trial_release);
    rewind_result(result, &(Bisection){0}, 0);
    note_undecided(result, NULL, obstacle->judgement.cause, obstacle);
    return true;
}

/* The states that llc did not get to cannot be called the same. */
static void note_failed_compile(const BisectRun *run)
{
    const Capture *capture = run->fn->module ? capture_of(run->fn->module) : NULL;
    const char *message = capture && capture->failure ? capture->failure->message : NULL;
    if (message)
        note_undecided(
            run->result, run->path->pdata[run->path->len - 1],
            label_printf("the compile did not finish: %.*s", (int)strcspn(message, "\n"), message),
            NULL);
}

static bool judge_history(const BisectRun *run, GError **error)
{
    Bisection *result = run->result;
    unsigned settled = 0;
    if (!judge_against_source(run, &settled, error))
        return false;
    while (!result->culprit && (settled + 1 < run->path->len || !result->checks)) {
        /* With no second state, the function is held against itself. */
        g_auto(BisectStretch) stretch = {.reference = version_at(run, settled),
                                         .first = MIN(settled + 1, run->path->len - 1)};
        if (!judge_stretch(run, &stretch, error))
            return false;
        settled = stretch.last;
    }
    note_failed_compile(run);
    result->checks += result->culprit != NULL;
    result->verdict = result->culprit          ? VERDICT_DIFFERS
                      : result->undecided->len ? VERDICT_UNDECIDED
                                               : VERDICT_SAME;
    return true;
}

static bool bisect_one(Function *fn, Revision *last, Effort effort, Bisection *bisection,
                       GError **error)
{
    Revision *present = history_current(fn);
    *bisection =
        (Bisection){.fn = fn, .undecided = g_array_new(false, false, sizeof(UndecidedState))};
    g_autoptr(GPtrArray) path = path_to(last);
    history_visit(fn, history_root(fn));
    g_autoptr(Version) root = version_new(fn, history_root(fn), NULL);
    bool done = judge_history(&(BisectRun){fn, effort, path, root, bisection}, error);
    history_visit(fn, present);
    return done;
}

/* A callee runs in its last state, so any fault of its own shows in its caller's first. */
static bool blame_callee(Effort effort, Bisection *bisection, GError **error)
{
    g_autoptr(GPtrArray) reached = module_reached_from(bisection->fn);
    for (unsigned i = reached->len; --i;) {
        Function *callee = reached->pdata[i];
        g_auto(Bisection) own;
        if (!bisect_one(callee, history_current(callee), effort, &own, error))
            return false;
        if (own.culprit) {
            Bisection callers = *bisection;
            *bisection = own;
            own = callers;
            break;
        }
    }
    return true;
}

bool bisect_run(Function *fn, Revision *last, Effort effort, Bisection *bisection, GError **error)
{
    return bisect_one(fn, last, effort, bisection, error) &&
           (!bisection->from_source || bisection->culprit != history_root(fn) ||
            blame_callee(effort, bisection, error));
}

bool bisect_prepare(Function *fn, GError **error)
{
    Label why_not;
    g_autoptr(GError) fault = NULL;
    g_autoptr(Version) source = source_version(fn, &why_not, &fault);
    return interrupt_check(error);
}

void bisection_clear(Bisection *bisection)
{
    g_clear_pointer(&bisection->trial, trial_release);
    g_clear_pointer(&bisection->obstacle, trial_release);
    g_clear_pointer(&bisection->undecided, g_array_unref);
}
