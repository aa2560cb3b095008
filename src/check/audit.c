#include "check/audit.h"

struct Audit {
    Memory promises, values; /* of the last store to each dword by each lane */
    uint64_t loads_after_stores, rising_stores;
};

static uint16_t metadata_after(const char *memory, const char *key)
{
    const char *at = memory ? strstr(memory, key) : NULL;
    return at ? 1 + g_ascii_strtoull(at + strlen(key), NULL, 10) % UINT16_MAX : 0;
}

AliasInfo audit_promise(const char *memory)
{
    return (AliasInfo){metadata_after(memory, "!tbaa !"), metadata_after(memory, "!alias.scope !"),
                       memory && strstr(memory, "invariant")};
}

static bool is_broken(AliasInfo alias_info, const Cell *earlier)
{
    uint16_t type = earlier->value, scope = earlier->value >> 16;
    return alias_info.is_invariant || (type && alias_info.type && type != alias_info.type) ||
           (scope && alias_info.scope && scope != alias_info.scope);
}

static void audit_dword(Audit *audit, AliasInfo alias_info, uint64_t address, unsigned lane,
                        const Lanes *data)
{
    const Cell *earlier = memory_find(&audit->promises, address, lane);
    if (earlier && is_broken(alias_info, earlier)) {
        audit->loads_after_stores += !data;
        audit->rising_stores +=
            data && data->value[lane] > memory_find(&audit->values, address, lane)->value;
    }
    if (!data)
        return;
    memory_store(&audit->promises, address, lane,
                 (Word){alias_info.type | (uint32_t)alias_info.scope << 16, 0}, ALL_BYTES, NULL);
    memory_store(&audit->values, address, lane, (Word){data->value[lane], 0}, ALL_BYTES, NULL);
}

void audit_access(Audit *audit, const Access *access, const uint64_t *addresses, LaneMask lanes,
                  const Lanes *const *data)
{
    for (unsigned dword = 0; dword * DWORD_BYTES < access->bytes; dword++)
        FOR_LANES (lane, lanes)
            audit_dword(audit, access->alias_info, addresses[lane] / DWORD_BYTES + dword, lane,
                        data ? data[dword] : NULL);
}

static Audit audit_run(Machine *machine)
{
    Audit audit = {0};
    uint64_t work = machine->work;
    g_autoptr(Machine) again = machine_new(machine->program);
    memory_init(&audit.promises);
    memory_init(&audit.values);
    again->audit = &audit;
    machine_start(again, machine->inputs);
    machine_run(again, work);
    memory_clear(&audit.promises);
    memory_clear(&audit.values);
    return audit;
}

bool audit_excuses(Machine *first, Machine *second)
{
    Audit ours = audit_run(first), theirs = audit_run(second);
    return ours.loads_after_stores != theirs.loads_after_stores ||
           ours.rising_stores != theirs.rising_stores;
}
