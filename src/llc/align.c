/* The pipelines are aligned as a longest common subsequence of their passes' names. It is read off
 * from the end, so that of several rounds of allocation the last ones, for VGPRs, pair up. */
#include "llc/align.h"

enum { MOST_ALIGNED = 2000 }; /* many times the length of any pipeline */

static const char *present_name(const char *name)
{
    return g_str_equal(name, "simple-register-coalescing") ? "register-coalescer" : name;
}

typedef struct Pipeline {
    const Function *fn;
    const PassRecord *records;
    unsigned count;
} Pipeline;

static Pipeline pipeline_of(const Function *fn)
{
    const GArray *records = timeline_records(fn);
    return records ? (Pipeline){fn, (PassRecord *)records->data, records->len}
                   : (Pipeline){fn, 0, 0};
}

static bool same_pass(const PassRecord *a, const PassRecord *b)
{
    return g_str_equal(present_name(a->name), present_name(b->name));
}

/* lengths[i * (second.count + 1) + k] is for the first i and k passes. */
static uint16_t *common_lengths(Pipeline first, Pipeline second)
{
    size_t width = second.count + 1;
    uint16_t *lengths = g_new0(uint16_t, (first.count + 1) * width);
    for (size_t i = 1; i <= first.count; i++)
        for (size_t k = 1; k <= second.count; k++)
            lengths[i * width + k] =
                same_pass(&first.records[i - 1], &second.records[k - 1])
                    ? lengths[(i - 1) * width + k - 1] + 1
                    : MAX(lengths[(i - 1) * width + k], lengths[i * width + k - 1]);
    return lengths;
}

static Revision *state_after(Pipeline pipeline, unsigned count)
{
    if (!pipeline.count)
        return history_root(pipeline.fn);
    return count ? history_revision(pipeline.fn, pipeline.records[count - 1].revision) : NULL;
}

GArray *align_passes(const Function *first_fn, const Function *second_fn)
{
    Pipeline first = pipeline_of(first_fn), second = pipeline_of(second_fn);
    first.count = MIN(first.count, MOST_ALIGNED);
    second.count = MIN(second.count, MOST_ALIGNED);
    g_autofree uint16_t *lengths = common_lengths(first, second);
    size_t width = second.count + 1;
    GArray *pairs = g_array_new(false, false, sizeof(PassPair));
    for (unsigned i = first.count, k = second.count; i || k;) {
        PassPair pair = {.states = {state_after(first, i), state_after(second, k)}};
        bool both = i && k && same_pass(&first.records[i - 1], &second.records[k - 1]);
        bool ours = i && (!k || lengths[(i - 1) * width + k] >= lengths[i * width + k - 1]);
        pair.records[0] = both || ours ? &first.records[--i] : NULL;
        pair.records[1] = both || !ours ? &second.records[--k] : NULL;
        g_array_prepend_val(pairs, pair);
    }
    return pairs;
}

bool pass_pair_changes(const PassPair *pair)
{
    for (int side = 0; side < 2; side++)
        if (pair->records[side] && pair->records[side]->outcome == OUTCOME_CHANGED)
            return true;
    return false;
}

Label pass_pair_label(const PassPair *pair)
{
    return timeline_record_label(pair->records[0] ? pair->records[0] : pair->records[1]);
}
