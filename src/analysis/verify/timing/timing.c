#include "analysis/verify/timing/timing.h"

#include "analysis/verify/timing/stage.h"
#include "analysis/verify/verifier.h"

/* Each array is of TimingFinding, or NULL where the code is surely before the pass. */
struct Timing {
    CodeStage stage;
    GArray *findings[TIMING_CHECKS];
    OpenAccesses open;
};

static const TimingFinding *finding_at(const GArray *findings, unsigned index)
{
    return &g_array_index(findings, TimingFinding, index);
}

Timing *timing_new(Function *fn)
{
    Timing *timing = g_new0(Timing, 1);
    timing->stage = stage_of(fn);
    if (timing->stage.of[CHECK_WAITS] != SURELY_BEFORE || stage_has_fence_waits(fn)) {
        timing->open.findings = findings_new();
        timing->findings[CHECK_WAITS] = find_missing_waits(fn, &timing->open);
    }
    if (timing->stage.of[CHECK_WAITS] == SURELY_BEFORE)
        g_clear_pointer(&timing->findings[CHECK_WAITS], g_array_unref);
    if (timing->stage.of[CHECK_WAIT_STATES] != SURELY_BEFORE)
        timing->findings[CHECK_WAIT_STATES] = find_missing_wait_states(fn);
    return timing;
}

void timing_free(Timing *timing)
{
    if (!timing)
        return;
    for (TimingCheck check = 0; check < TIMING_CHECKS; check++)
        g_clear_pointer(&timing->findings[check], g_array_unref);
    g_clear_pointer(&timing->open.findings, g_array_unref);
    g_free(timing);
}

/* Two versions. */

/* Adds those of `second` that have no counterpart in `first`, which may be NULL. */
static void add_unmatched(GPtrArray *news, const GArray *first, const GArray *second)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; first && i < first->len; i++) {
        void *key = GUINT_TO_POINTER(finding_at(first, i)->key);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
        g_hash_table_insert(counts, key, GUINT_TO_POINTER(count + 1));
    }
    for (unsigned i = 0; i < second->len; i++) {
        void *key = GUINT_TO_POINTER(finding_at(second, i)->key);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
        if (count)
            g_hash_table_insert(counts, key, GUINT_TO_POINTER(count - 1));
        else
            g_ptr_array_add(news, (void *)&finding_at(second, i)->fault);
    }
}

/* A guess is enough for `verify` to speak, but not for a verdict. */
static bool is_held_to(const Timing *first, const Timing *second, TimingCheck check)
{
    return second->findings[check] &&
           MAX(first->stage.of[check], second->stage.of[check]) == SURELY_PAST;
}

/* Of const Fault *. */
static GPtrArray *new_faults(const Timing *first, const Timing *second)
{
    GPtrArray *news = g_ptr_array_new();
    for (TimingCheck check = 0; check < TIMING_CHECKS; check++)
        if (is_held_to(first, second, check))
            add_unmatched(news,
                          first->stage.of[check] >= PROBABLY_PAST ? first->findings[check] : NULL,
                          second->findings[check]);
    if (!news->len && is_held_to(first, second, CHECK_WAITS) && first->open.findings &&
        first->open.sequence == second->open.sequence)
        add_unmatched(news, first->open.findings, second->open.findings);
    return news;
}

const Fault *timing_new_fault(const Timing *first, const Timing *second)
{
    g_autoptr(GPtrArray) news = new_faults(first, second);
    for (unsigned i = 0; i < news->len; i++)
        if (!((const Fault *)news->pdata[i])->is_unsure)
            return news->pdata[i];
    return news->len ? news->pdata[0] : NULL;
}

/* The verifier's part. */

static bool is_surely_past(Function *fn)
{
    CodeStage stage = stage_of(fn);
    return MAX(stage.of[CHECK_WAITS], stage.of[CHECK_WAIT_STATES]) == SURELY_PAST;
}

static void report_copy(Verifier *verifier, const Fault *fault, const char *proviso)
{
    Fault copy = *fault;
    copy.message = g_strconcat(fault->message, proviso, NULL);
    copy.is_unsure |= *proviso != 0;
    g_array_append_val(verifier->faults, copy);
}

void verify_timing(Verifier *verifier)
{
    Function *fn = verifier->fn;
    CodeStage stage = stage_of(fn);
    for (TimingCheck check = 0; check < TIMING_CHECKS; check++) {
        if (stage.of[check] < PROBABLY_PAST)
            continue;
        /* Only llc can have stopped short of a pass. Code by hand is taken as it stands. */
        Label proviso = {0};
        if (stage.of[check] == PROBABLY_PAST && stage_is_written_by_llc(fn))
            proviso = label_printf(", unless %s has yet to run", stage_inserting_pass(check));
        g_autoptr(GArray) findings = find_missing(fn, check);
        for (unsigned i = 0; i < findings->len; i++)
            report_copy(verifier, &finding_at(findings, i)->fault, proviso.text);
    }
}

static bool has_findings(const Timing *timing)
{
    for (TimingCheck check = 0; check < TIMING_CHECKS; check++)
        if (timing->findings[check] && timing->findings[check]->len)
            return true;
    return timing->open.findings && timing->open.findings->len;
}

void verify_timing_after(Verifier *verifier, Revision *start)
{
    Function *fn = verifier->fn;
    if (!is_surely_past(fn) || history_has_pending(fn))
        return;
    g_autoptr(Timing) after = timing_new(fn);
    if (!has_findings(after))
        return;
    Revision *end = history_current(fn);
    history_visit(fn, start);
    g_autoptr(Timing) before = timing_new(fn);
    history_visit(fn, end);
    g_autoptr(GPtrArray) news = new_faults(before, after);
    for (unsigned i = 0; i < news->len; i++)
        report_copy(verifier, news->pdata[i], "");
}
