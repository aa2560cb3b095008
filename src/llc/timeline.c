#include "llc/timeline.h"

#include "analysis/verify/timing/timing.h"
#include "base/interrupt.h"
#include "compare/adopt.h"
#include "ir/cache.h"
#include "ir/debug_loc.h"
#include "text/header.h"

enum { WARNINGS_SHOWN = 5 };

static void *make_records(Function *fn G_GNUC_UNUSED)
{
    return g_array_new(false, false, sizeof(PassRecord));
}

static const CacheKind records_kind = {make_records, (GDestroyNotify)g_array_unref,
                                       cache_always_holds};

const GArray *timeline_records(const Function *fn)
{
    return cache_peek(fn, &records_kind);
}

Label timeline_record_label(const PassRecord *record)
{
    return record->instance ? label_printf("%s,%u", record->name, record->instance)
                            : label_printf("%s", record->name);
}

const PassRecord *timeline_record_of(const Function *fn, const Revision *revision)
{
    const GArray *records = timeline_records(fn);
    for (unsigned i = records ? records->len : 0; i-- > 0;) {
        const PassRecord *record = &g_array_index(records, PassRecord, i);
        if (record->revision < revision->number)
            break;
        if (record->revision == revision->number && record->outcome == OUTCOME_CHANGED)
            return record;
    }
    return NULL;
}

Revision *timeline_origin_of(const Function *fn, const Revision *state)
{
    state = timeline_records(fn) ? state : NULL;
    while (state && !timeline_record_of(fn, state))
        state = state->parent;
    return (Revision *)state;
}

Revision *timeline_origin(const Function *fn)
{
    return timeline_origin_of(fn, history_current(fn));
}

static const PassRecord *find_record(const Function *fn, const char *pass)
{
    const GArray *records = timeline_records(fn);
    for (unsigned i = 0; records && i < records->len; i++) {
        const PassRecord *record = &g_array_index(records, PassRecord, i);
        if (g_str_equal(timeline_record_label(record).text, timeline_bare_name(pass)))
            return record;
    }
    return NULL;
}

Revision *timeline_state_after(const Function *fn, const char *pass)
{
    const PassRecord *record = find_record(fn, pass);
    return record ? history_revision(fn, record->revision) : NULL;
}

static void explain_runs(GString *out, const Function *fn, const PassRecord *record)
{
    const GArray *records = timeline_records(fn);
    unsigned runs = 0;
    for (unsigned i = 0; i < records->len; i++)
        runs += g_array_index(records, PassRecord, i).name == record->name;
    const char *name = record->name;
    bool allocates = g_str_equal(name, "greedy") || g_str_equal(name, "virtregrewriter") ||
                     g_str_equal(name, "regallocfast");
    if (runs < 2 || record->instance)
        return;
    g_string_append(out, out->len ? " " : "");
    if (allocates)
        g_string_append_printf(out, "This first run is for SGPRs; %s,%u is the one for VGPRs.",
                               name, runs - 1);
    else
        g_string_append_printf(out, "This is the first of %u runs; the last is %s,%u.", runs, name,
                               runs - 1);
}

char *timeline_explain(const Function *fn, const char *pass)
{
    const PassRecord *record = find_record(fn, pass);
    if (!record)
        return NULL;
    GString *out = g_string_new(NULL);
    if (record->outcome != OUTCOME_CHANGED)
        g_string_printf(out, "%s %s, so this is the state that %s left.", timeline_bare_name(pass),
                        record->outcome == OUTCOME_UNREADABLE ? "has a dump that cannot be read"
                                                              : "changed no instruction",
                        timeline_bare_name(history_revision(fn, record->revision)->pass));
    if (out->len && g_str_equal(record->name, "greedy"))
        g_string_append(out, " It only chose registers, which virtregrewriter then puts in.");
    explain_runs(out, fn, record);
    return g_string_free(out, !out->len);
}

bool timeline_is_blurred(const Function *fn, const Revision *revision)
{
    const GArray *records = timeline_record_of(fn, revision) ? timeline_records(fn) : NULL;
    for (unsigned i = 0; records && revision->parent && i < records->len; i++) {
        const PassRecord *record = &g_array_index(records, PassRecord, i);
        if (record->outcome == OUTCOME_UNREADABLE && record->revision == revision->parent->number)
            return true;
    }
    return false;
}

/* How far one function has come. */
typedef struct Track {
    Function *fn; /* NULL until one of its states has been read */
    GArray *records;
    DumpFrame frame;
    uint32_t *tags;                      /* by id, from its last state: see dump_read_tags */
    const char *running, *running_title; /* the pass that the last entry came before, or NULL */
    const char *title;                   /* of the last record */
} Track;

struct Timeline {
    Module *module;
    Function *branching;
    TimelineHook *describe;
    void *data;
    GHashTable *tracks; /* by the function's name */
    unsigned troubles;
};

static void track_free(void *data)
{
    Track *track = data;
    g_array_unref(track->records);
    g_free(track->tags);
    g_free(track);
}

static Track *add_track(Timeline *timeline, const char *name)
{
    Track *track = g_new0(Track, 1);
    track->records = make_records(NULL);
    g_hash_table_replace(timeline->tracks, g_strdup(name), track);
    return track;
}

Timeline *timeline_new(Module *module, TimelineHook *describe, void *data)
{
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){
        .module = module,
        .describe = describe,
        .data = data,
        .tracks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, track_free),
    };
    return timeline;
}

/* Passes are numbered on from those that led to the function's state. */
Timeline *timeline_new_branch(Function *fn)
{
    Timeline *timeline = timeline_new(NULL, NULL, NULL);
    Track *track = add_track(timeline, fn->name);
    timeline->branching = track->fn = fn;
    const Revision *origin = timeline_origin(fn);
    if (origin) {
        const PassRecord *last = timeline_record_of(fn, origin);
        const PassRecord *first = (const PassRecord *)timeline_records(fn)->data;
        g_array_append_vals(track->records, first, last + 1 - first);
    }
    return timeline;
}

void timeline_free(Timeline *timeline)
{
    g_hash_table_unref(timeline->tracks);
    g_free(timeline);
}

static PassRecord *add_record(Track *track, const char *name)
{
    enum { FURTHEST_BACK = 2000 }; /* many times the length of any pipeline */
    PassRecord record = {name, track->fn ? history_current(track->fn)->number : 0, 0,
                         OUTCOME_UNCHANGED};
    const PassRecord *records = (const PassRecord *)track->records->data;
    unsigned count = track->records->len, oldest = count - MIN(count, FURTHEST_BACK);
    for (unsigned i = count; i-- > oldest;)
        if (records[i].name == name) {
            record.instance = records[i].instance + 1;
            break;
        }
    g_array_append_val(track->records, record);
    return &g_array_index(track->records, PassRecord, track->records->len - 1);
}

/* A dump from before a pass shows the work of the one before that. */
static PassRecord *record_entry(const Timeline *timeline, Track *track, const DumpEntry *entry)
{
    const Module *module = timeline->branching ? timeline->branching->module : timeline->module;
    const char *name = g_string_chunk_insert_const(module->pass_names, entry->pass);
    const char *title = g_string_chunk_insert_const(module->pass_names, entry->title);
    const char *earlier = track->running, *earlier_title = track->running_title;
    if (entry->kind != DUMP_BEFORE) {
        track->running = NULL;
        track->title = title;
        return add_record(track, name);
    }
    track->running = name;
    track->running_title = title;
    track->title = earlier ? earlier_title : "";
    if (earlier)
        return add_record(track, earlier);
    Label before = label_printf("before-%s", entry->pass);
    return add_record(track, g_string_chunk_insert_const(module->pass_names, before.text));
}

static void begin_function(Timeline *timeline, Track *track, const Function *state,
                           const DumpEntry *entry, const char *pass)
{
    g_autofree char *name = g_strdup(state->name);
    for (unsigned copy = timeline->module->functions->len; module_find(timeline->module, name);
         copy++) {
        g_free(name);
        name = g_strdup_printf("%s.%u", *state->name ? state->name : "unnamed", copy);
    }
    Function *fn = track->fn = function_new(span_of(name));
    module_add(timeline->module, fn);
    adopt_body(fn, state);
    dump_set_header(fn, entry, &track->frame);
    if (timeline->describe)
        timeline->describe(fn, timeline->data);
    history_begin(fn);
    history_root(fn)->pass = arena_string(&fn->arena, span_of(pass));

    GArray *records = g_array_ref(cache_get(fn, &records_kind));
    g_array_append_vals(records, track->records->data, track->records->len);
    g_array_unref(track->records);
    track->records = records;
}

static void add_state(Timeline *timeline, Track *track, const Function *state, const uint32_t *tags,
                      const DumpEntry *entry, PassRecord *record)
{
    Function *fn = track->fn;
    Label pass = label_printf(LLC_PREFIX "%s", timeline_record_label(record).text);

    if (fn && adopt_is_cosmetic(fn, state)) {
        record->outcome = OUTCOME_COSMETIC;
        return;
    }
    record->outcome = OUTCOME_CHANGED;
    if (!fn) {
        begin_function(timeline, track, state, entry, pass.text);
        return;
    }
    g_autoptr(Match) match = match_new(fn, state);
    match->earlier_tags = track->tags;
    match->later_tags = track->tags ? tags : NULL;
    EditCounts counts = adopt_body_along(fn, match);
    dump_set_header(fn, entry, &track->frame);
    if (!timeline->branching)
        history_start_command(fn);
    record->revision = history_commit(fn, pass.text, edit_counts_summary(counts).text, track->title,
                                      history_pending_focus(fn))
                           ->number;
}

/* The function now has the instructions of the state, in the same order. */
static void adopt_tags(Track *track, const Function *state, const uint32_t *tags)
{
    track->tags = g_renew(uint32_t, track->tags, instr_count(track->fn));
    const Instr *theirs = function_first_instr(state);
    FOR_ALL_INSTRS (mi, track->fn) {
        track->tags[mi->id] = tags[theirs->id];
        theirs = instr_after(theirs);
    }
}

/* Only what is reported is worth the cost of finding its line. */
static bool report_trouble(Timeline *timeline, const DumpEntry *entry, GError **error)
{
    if (!interrupt_check(error))
        return false;
    if (++timeline->troubles > WARNINGS_SHOWN)
        return true;
    g_autoptr(GError) fault = NULL;
    if (entry->kind == DUMP_CUT_SHORT)
        diag_fail(&fault, "%s:%u: the dump of %s at %s is cut short", entry->log, entry->line,
                  entry->function, entry->pass);
    else
        function_free(dump_read_body(entry, true, &fault));
    if (timeline->branching) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    if (fault)
        g_ptr_array_add(timeline->module->warnings,
                        g_strconcat(fault->message, "\nnote: that state is left out",
                                    timeline->troubles == WARNINGS_SHOWN
                                        ? "; `timeline --all` shows any others"
                                        : "",
                                    NULL));
    return true;
}

/* A log may hold several compiles of one name, each for a GPU of its own. */
static bool starts_again(const Track *track, const DumpEntry *entry)
{
    const PassRecord *first = track->fn ? &g_array_index(track->records, PassRecord, 0) : NULL;
    return first && entry->kind == DUMP_AFTER && g_str_equal(first->name, entry->pass) &&
           header_flag(track->fn, "noVRegs", false) && timeline_pass_selects(entry->pass);
}

void timeline_end_function(Timeline *timeline, const char *name)
{
    g_hash_table_remove(timeline->tracks, name);
}

bool timeline_listen(const DumpEntry *entry, void *data, GError **error)
{
    Timeline *timeline = data;
    Track *track = g_hash_table_lookup(timeline->tracks, entry->function);
    if (entry->kind == DUMP_FILTERED ||
        (!track && (timeline->branching || entry->kind == DUMP_UNCHANGED)))
        return true;
    if (!track || (!timeline->branching && starts_again(track, entry)))
        track = add_track(timeline, entry->function);
    dump_follow_frame(&track->frame, entry);

    bool follows_after = entry->kind == DUMP_BEFORE && !track->running && track->fn;
    PassRecord *record = record_entry(timeline, track, entry);
    if (entry->kind != DUMP_UNCHANGED && !entry->repeats) {
        g_autoptr(Function) state =
            entry->kind == DUMP_CUT_SHORT ? NULL : dump_read_body(entry, false, NULL);
        if (!state) {
            record->outcome = OUTCOME_UNREADABLE;
            return report_trouble(timeline, entry, error);
        }
        if (!state->first && !track->fn) { /* it is empty before instruction selection */
            g_array_set_size(track->records, 0);
            return true;
        }
        g_autofree uint32_t *tags = dump_read_tags(entry, state);
        add_state(timeline, track, state, tags, entry, record);
        adopt_tags(track, state, tags);
        /* A new function takes the records over, which moves them. */
        record = &g_array_index(track->records, PassRecord, track->records->len - 1);
        if (record->outcome == OUTCOME_CHANGED)
            debug_loc_keep_comments(track->fn, entry->text);
    }
    if (track->fn)
        timing_note_pass(track->fn, record->name);
    /* That was the state between two passes, and it showed nothing new. */
    if (follows_after && record->outcome != OUTCOME_CHANGED)
        g_array_set_size(track->records, track->records->len - 1);
    return interrupt_check(error);
}
