/* The waves are chosen greedily: next comes the one that adds the most blocks for its work. A few
 * more, the earliest, are then added for the sake of their values and their exec masks. */
#include "check/sample.h"

#include "base/interrupt.h"
#include "check/tester.h"

enum { FEWEST_WAVES = 2, USUAL_WAVES = 8, USUAL_WORK = 20000 };

typedef struct SampleWave {
    Inputs inputs;
    uint8_t *visited;
    uint64_t work;
    bool has_values;
    WorkGroup *run; /* of the first version, once it is needed */
} SampleWave;

struct Sample {
    GPtrArray *offered, *chosen; /* of SampleWave; the second borrows from the first */
    unsigned block_count;
    uint8_t *reached; /* by those that are chosen */
    bool takes_bits;
    Judgement failure; /* the search's, for when no wave counts */
};

static void free_wave(void *data)
{
    SampleWave *wave = data;
    g_clear_pointer(&wave->run, work_group_free);
    inputs_clear(&wave->inputs);
    g_free(wave->visited);
    g_free(wave);
}

Sample *sample_new(void)
{
    Sample *sample = g_new0(Sample, 1);
    sample->offered = g_ptr_array_new_with_free_func(free_wave);
    sample->chosen = g_ptr_array_new();
    return sample;
}

void sample_free(Sample *sample)
{
    g_ptr_array_unref(sample->chosen);
    g_ptr_array_unref(sample->offered);
    g_free(sample->reached);
    g_free(sample);
}

void sample_offer(Sample *sample, const WorkGroup *first, uint64_t values)
{
    SampleWave *wave = g_new(SampleWave, 1);
    sample->block_count = first->program->blocks->len;
    *wave = (SampleWave){.visited = g_memdup2(first->visited, sample->block_count + 1),
                         .work = first->work,
                         .has_values = values};
    inputs_copy(&wave->inputs, first->inputs);
    g_ptr_array_add(sample->offered, wave);
}

static void choose(Sample *sample, SampleWave *wave)
{
    if (g_ptr_array_find(sample->chosen, wave, NULL))
        return;
    g_ptr_array_add(sample->chosen, wave);
    for (unsigned block = 0; block < sample->block_count; block++)
        sample->reached[block] |= wave->visited[block];
}

/* A wave that shows no value adds nothing, whatever it reaches. */
static SampleWave *most_useful(const Sample *sample, bool needs_values)
{
    SampleWave *best = NULL;
    double most = 0;
    for (unsigned i = 0; i < sample->offered->len; i++) {
        SampleWave *wave = sample->offered->pdata[i];
        unsigned added = 0;
        for (unsigned block = 0; block < sample->block_count; block++)
            added += wave->visited[block] && !sample->reached[block];
        double worth = (double)added * added / (wave->work + 1);
        if (worth > most && (wave->has_values || !needs_values)) {
            most = worth;
            best = wave;
        }
    }
    return best;
}

void sample_close(Sample *sample, const Judgement *judgement)
{
    const GPtrArray *offered = sample->offered;
    sample->reached = g_malloc0(sample->block_count);
    sample->takes_bits = judgement->assumed_bits;
    sample->failure = *judgement;
    if (judgement->verdict == VERDICT_DIFFERS)
        choose(sample, offered->pdata[offered->len - 1]);
    for (SampleWave *wave;
         (wave = most_useful(sample, true)) || (wave = most_useful(sample, false));)
        choose(sample, wave);

    uint64_t work = 0;
    for (unsigned i = 0; i < offered->len && sample->chosen->len < USUAL_WAVES; i++) {
        SampleWave *wave = offered->pdata[i];
        work += wave->work;
        if (wave->has_values && (work < USUAL_WORK || sample->chosen->len < FEWEST_WAVES))
            choose(sample, wave);
    }
}

bool sample_judge(Sample *sample, Version *const *versions, Judgement *judgement, GError **error)
{
    Tester tester;
    if (!tester_init(&tester, versions, judgement))
        return true;
    tester.comparison.takes_bits = sample->takes_bits;
    tester.is_on_the_way = true;
    if (!sample->chosen->len || sample->takes_bits) {
        judgement->cause = sample->failure.cause;
        judgement->culprit = sample->failure.culprit_side ? (Moment){0} : sample->failure.culprit;
    }
    for (unsigned i = 0;
         i < sample->chosen->len && judgement->verdict != VERDICT_DIFFERS && !interrupt_requested();
         i++) {
        SampleWave *wave = sample->chosen->pdata[i];
        if (!wave->run) {
            wave->run = work_group_new(versions[0]->program);
            wave->run->strict = !sample->takes_bits;
            tester_run(wave->run, &wave->inputs, UINT64_MAX);
        }
        if (wave->run->state == RUN_FINISHED)
            tester_compare(&tester, wave->run, &(bool){false});
    }
    tester_finish(&tester);
    return interrupt_check(error);
}
