/* Each run leaves, for every dword and lane, the list of its loads and stores. Only an order can
 * excuse a difference: where two lists first part, one must load while the other stores, or both
 * must store the same values in another order. Storing other values excuses nothing. */
#include "check/audit.h"

typedef struct AuditedAccess {
    uint32_t value;
    bool stores;
} AuditedAccess;

/* What one lane did at one dword, in each version. */
typedef struct Ledger {
    uint64_t address;
    unsigned lane;
    GArray *visits[2];
    AliasInfo stored[2]; /* by the last store */
    bool has_stored[2];
    bool is_contested; /* an access has met a store that it was said not to */
} Ledger;

typedef struct AccessAudit {
    Observer observer;
    GHashTable *ledgers;
    unsigned side;
} AccessAudit;

static unsigned hash_ledger(const void *key)
{
    const Ledger *ledger = key;
    return scramble(ledger->address, ledger->lane);
}

static gboolean is_same_ledger(const void *a, const void *b)
{
    const Ledger *left = a, *right = b;
    return left->address == right->address && left->lane == right->lane;
}

static void free_ledger(void *data)
{
    Ledger *ledger = data;
    g_array_unref(ledger->visits[0]);
    g_array_unref(ledger->visits[1]);
    g_free(ledger);
}

static Ledger *ledger_at(AccessAudit *audit, uint64_t address, unsigned lane)
{
    Ledger key = {.address = address, .lane = lane};
    Ledger *ledger = g_hash_table_lookup(audit->ledgers, &key);
    if (!ledger) {
        ledger = g_memdup2(&key, sizeof key);
        for (unsigned side = 0; side < 2; side++)
            ledger->visits[side] = g_array_new(false, false, sizeof(AuditedAccess));
        g_hash_table_add(audit->ledgers, ledger);
    }
    return ledger;
}

static bool may_not_meet(AliasInfo later, AliasInfo store)
{
    return later.is_invariant || (store.type && later.type && store.type != later.type) ||
           (store.scope && later.scope && store.scope != later.scope);
}

static void note_visit(Ledger *ledger, unsigned side, AliasInfo promise, AuditedAccess visit)
{
    GArray *visits = ledger->visits[side];
    ledger->is_contested |= ledger->has_stored[side] && may_not_meet(promise, ledger->stored[side]);
    /* Loads may be merged or repeated, so a run of them counts as one. */
    if (visit.stores || !visits->len ||
        g_array_index(visits, AuditedAccess, visits->len - 1).stores)
        g_array_append_val(visits, visit);
    if (visit.stores) {
        ledger->has_stored[side] = true;
        ledger->stored[side] = promise;
    }
}

static void see_access(Observer *self, Machine *machine, const MemoryEvent *event)
{
    AccessAudit *audit = (AccessAudit *)self;
    const Access *access = event->access;
    FOR_LANES (lane, event->lanes) {
        uint64_t address = event->addresses[lane];
        for (unsigned dword = 0; dword * DWORD_BYTES < address % DWORD_BYTES + access->bytes;
             dword++) {
            /* An access that is not aligned reaches into one more dword than it has. */
            unsigned datum = MIN(dword, (access->bytes - 1U) / DWORD_BYTES);
            uint32_t value = event->stores && event->data ? event->data[datum]->value[lane] : 0;
            note_visit(
                ledger_at(audit, address / DWORD_BYTES + dword, machine->index * LANES + lane),
                audit->side, access->alias_info, (AuditedAccess){value, event->stores});
        }
    }
}

/* A hash of the stores from there to the next load, in which their order does not count. */
static uint64_t sum_stores(const GArray *visits, unsigned from)
{
    uint64_t sum = 0;
    for (; from < visits->len && g_array_index(visits, AuditedAccess, from).stores; from++)
        sum += scramble(1, g_array_index(visits, AuditedAccess, from).value);
    return sum;
}

static bool is_reordered(const Ledger *ledger)
{
    GArray *const *visits = ledger->visits;
    for (unsigned i = 0; i < MIN(visits[0]->len, visits[1]->len); i++) {
        AuditedAccess ours = g_array_index(visits[0], AuditedAccess, i),
                      theirs = g_array_index(visits[1], AuditedAccess, i);
        if (ours.stores != theirs.stores)
            return true;
        if (ours.value != theirs.value)
            return sum_stores(visits[0], i) == sum_stores(visits[1], i);
    }
    /* One has a last load that the other took from an earlier one, across the store. */
    const GArray *longer = visits[visits[1]->len > visits[0]->len];
    unsigned common = MIN(visits[0]->len, visits[1]->len);
    return common && common < longer->len && !g_array_index(longer, AuditedAccess, common).stores;
}

bool audit_excuses(const WorkGroup *first, const WorkGroup *second)
{
    g_autoptr(GHashTable) ledgers =
        g_hash_table_new_full(hash_ledger, is_same_ledger, free_ledger, NULL);
    for (unsigned side = 0; side < 2; side++) {
        const WorkGroup *done = side ? second : first;
        AccessAudit audit = {{.access = see_access}, ledgers, side};
        g_autoptr(WorkGroup) again = work_group_new(done->program);
        again->all_waves = done->all_waves;
        work_group_observe(again, &audit.observer);
        work_group_start(again, done->inputs);
        work_group_run(again, done->work);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, ledgers);
    for (void *ledger; g_hash_table_iter_next(&iterator, &ledger, NULL);)
        if (((Ledger *)ledger)->is_contested && is_reordered(ledger))
            return true;
    return false;
}
