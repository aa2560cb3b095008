#include "session/against.h"

#include "check/version.h"
#include "llc/align.h"

typedef struct Against {
    Module **file; /* counted, since a witness may outlast it; or NULL */
    char *name;
    GHashTable *alignments; /* a GArray of PassPair, by our function */
} Against;

static void clear_against(void *data)
{
    Against *against = data;
    g_clear_pointer(&against->alignments, g_hash_table_unref);
    g_clear_pointer(&against->file, version_release_file);
    g_clear_pointer(&against->name, g_free);
}

static Against *against_of(Session *session)
{
    static const SessionPart part = {sizeof(Against), clear_against, .per_module = true};
    return session_part(session, &part);
}

void against_set(Session *session, Module *module, const char *name)
{
    Against *against = against_of(session);
    clear_against(against);
    if (module)
        *against =
            (Against){g_rc_box_dup(sizeof(Module *), &module), g_strdup(name),
                      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
}

Module **against_file(Session *session)
{
    return against_of(session)->file;
}

Module *against_module(Session *session)
{
    return against_file(session) ? *against_file(session) : NULL;
}

const char *against_name(Session *session)
{
    return against_of(session)->name;
}

/* Two files of one function each need not agree on its name. */
static Function *counterpart_of(Session *session, const Function *fn)
{
    const Module *module = against_module(session);
    Function *namesake = module ? module_find(module, fn->name) : NULL;
    bool are_single = module && module->functions->len == 1 && fn->module->functions->len == 1;
    return !namesake && are_single ? module->functions->pdata[0] : namesake;
}

static const GArray *alignment_of(Session *session, const Function *fn)
{
    GHashTable *alignments = against_of(session)->alignments;
    GArray *pairs = g_hash_table_lookup(alignments, fn);
    if (!pairs)
        g_hash_table_insert(alignments, (void *)fn,
                            pairs = align_passes(fn, counterpart_of(session, fn)));
    return pairs;
}

Revision *against_state_for(Session *session, const Function *fn, const Revision *state)
{
    const GArray *pairs = alignment_of(session, fn);
    Revision *first = history_root(counterpart_of(session, fn));
    if (!pairs->len)
        return first;
    const PassPair *last = &g_array_index(pairs, PassPair, pairs->len - 1);
    state = timeline_origin_of(fn, state);
    for (unsigned i = 0; state && state != last->states[0] && i < pairs->len; i++) {
        const PassPair *pair = &g_array_index(pairs, PassPair, i);
        if (pair->states[0] == state)
            return pair->states[1] ? pair->states[1] : first;
    }
    return last->states[1];
}

Function *against_function(Session *session, const Function *fn)
{
    Function *other = counterpart_of(session, fn);
    if (other)
        history_goto(other, against_state_for(session, fn, history_current(fn)));
    return other;
}

Function *against_find(Session *session, const Function *fn, GError **error)
{
    Function *other = against_function(session, fn);
    if (!other)
        diag_fail(error, "the other compile (%s) has no function '%s'", against_name(session),
                  fn->name);
    return other;
}

bool against_states_at(Session *session, const Function *fn, const char *pass, bool before,
                       Revision *states[2])
{
    const GArray *pairs = alignment_of(session, fn);
    for (int side = 0; side < 2; side++)
        for (unsigned i = before; i < pairs->len; i++) {
            const PassPair *pair = &g_array_index(pairs, PassPair, i);
            if (!pair->records[side] ||
                !g_str_equal(timeline_record_label(pair->records[side]).text,
                             timeline_bare_name(pass)))
                continue;
            memcpy(states, (pair - before)->states, sizeof pair->states);
            return states[0] && states[1];
        }
    return false;
}
