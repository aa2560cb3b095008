#include "target/counters.h"

#include "target/traits.h"

WaitCounter counter_on(const Gpu *gpu, WaitCounter counter)
{
    if (gpu->generation >= 12)
        return counter;
    switch (counter) {
    case COUNTER_SAMPLE:
    case COUNTER_BVH: return COUNTER_LOAD;
    case COUNTER_STORE: return gpu_has(gpu, FEATURE_VSCNT) ? COUNTER_STORE : COUNTER_LOAD;
    case COUNTER_SCALAR: return COUNTER_DS;
    default: return counter;
    }
}

unsigned counter_limit(const Gpu *gpu, WaitCounter counter)
{
    switch (counter) {
    case COUNTER_LOAD: return gpu->generation >= 9 ? 63 : 15;
    case COUNTER_DS: return gpu->generation >= 10 ? 63 : 15;
    case COUNTER_SCALAR: return 31;
    case COUNTER_BVH:
    case COUNTER_EXPORT: return 7;
    default: return 63;
    }
}

static const char *counter_name(const Gpu *gpu, WaitCounter counter)
{
    static const char *const names[COUNTER_COUNT] = {"loadcnt",  "samplecnt", "bvhcnt", "storecnt",
                                                     "expcnt",   "dscnt",     "kmcnt",  "xcnt",
                                                     "asynccnt", "tensorcnt"};
    static const char *const older[COUNTER_COUNT] = {
        [COUNTER_LOAD] = "vmcnt", [COUNTER_STORE] = "vscnt", [COUNTER_DS] = "lgkmcnt"};
    return gpu->generation < 12 && older[counter] ? older[counter] : names[counter];
}

Waits waits_none(void)
{
    Waits waits;
    memset(&waits, NO_WAIT, sizeof waits);
    return waits;
}

/* The count is in the low bits of `field`. */
static void add_wait(const Gpu *gpu, Waits *waits, WaitCounter counter, uint64_t field)
{
    counter = counter_on(gpu, counter);
    unsigned limit = counter_limit(gpu, counter);
    waits->counts[counter] = (field & limit) < limit ? field & limit : NO_WAIT;
}

/* gfx9 gave vmcnt two more bits, at the top, and gfx11 laid the fields out anew. */
static void add_combined(const Gpu *gpu, Waits *waits, uint64_t bits)
{
    bool is_new = gpu->generation >= 11;
    add_wait(gpu, waits, COUNTER_LOAD, is_new ? bits >> 10 : (bits & 0xf) | (bits >> 14 & 3) << 4);
    add_wait(gpu, waits, COUNTER_EXPORT, is_new ? bits : bits >> 4);
    add_wait(gpu, waits, COUNTER_DS, is_new ? bits >> 4 : bits >> 8);
}

/* COUNTER_COUNT unless the opcode waits on just one. */
static WaitCounter sole_counter(Opcode opcode)
{
    switch (opcode) {
    case OP_S_WAITCNT_VMCNT:
    case OP_S_WAIT_LOADCNT:
    case OP_S_WAIT_LOADCNT_soft: return COUNTER_LOAD;
    case OP_S_WAIT_SAMPLECNT:
    case OP_S_WAIT_SAMPLECNT_soft: return COUNTER_SAMPLE;
    case OP_S_WAIT_BVHCNT:
    case OP_S_WAIT_BVHCNT_soft: return COUNTER_BVH;
    case OP_S_WAITCNT_VSCNT:
    case OP_S_WAITCNT_VSCNT_soft:
    case OP_S_WAIT_STORECNT:
    case OP_S_WAIT_STORECNT_soft: return COUNTER_STORE;
    case OP_S_WAITCNT_EXPCNT:
    case OP_S_WAIT_EXPCNT: return COUNTER_EXPORT;
    case OP_S_WAITCNT_LGKMCNT:
    case OP_S_WAIT_DSCNT:
    case OP_S_WAIT_DSCNT_soft: return COUNTER_DS;
    case OP_S_WAIT_KMCNT:
    case OP_S_WAIT_KMCNT_soft: return COUNTER_SCALAR;
    case OP_S_WAIT_XCNT:
    case OP_S_WAIT_XCNT_soft: return COUNTER_TRANSLATION;
    case OP_S_WAIT_ASYNCCNT: return COUNTER_ASYNC;
    case OP_S_WAIT_TENSORCNT: return COUNTER_TENSOR;
    default: return opcode_has(opcode, TRAIT_WAITS_FOR_EXPORTS) ? COUNTER_EXPORT : COUNTER_COUNT;
    }
}

bool waits_decode(const Gpu *gpu, Opcode opcode, const Operand *operands, int count, Waits *waits)
{
    enum { HIGH_FIELD = 8 };
    *waits = waits_none();
    if (opcode == OP_S_WAIT_IDLE) {
        for (unsigned counter = 0; counter < COUNTER_COUNT; counter++)
            add_wait(gpu, waits, counter, 0);
        return true;
    }
    int last = opcode_operand_count(opcode) - 1;
    if (last < 0 || last >= count || !operand_is_imm(&operands[last]))
        return false;
    uint64_t bits = operands[last].imm;
    if (opcode == OP_S_WAITCNT || opcode == OP_S_WAITCNT_soft) {
        add_combined(gpu, waits, bits);
    } else if (opcode == OP_S_WAIT_LOADCNT_DSCNT || opcode == OP_S_WAIT_STORECNT_DSCNT) {
        add_wait(gpu, waits, opcode == OP_S_WAIT_LOADCNT_DSCNT ? COUNTER_LOAD : COUNTER_STORE,
                 bits >> HIGH_FIELD);
        add_wait(gpu, waits, COUNTER_DS, bits);
    } else if (sole_counter(opcode) != COUNTER_COUNT) {
        add_wait(gpu, waits, sole_counter(opcode), bits);
    } else {
        return false;
    }
    return true;
}

static Label with_count(Label label, const char *name, unsigned count)
{
    return label_printf("%s%s%s(%u)", label.text, *label.text ? " " : "", name, count);
}

Label waits_label(const Gpu *gpu, Waits waits)
{
    Label label = {0};
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++)
        if (waits.counts[counter] != NO_WAIT)
            label = with_count(label, counter_name(gpu, counter), waits.counts[counter]);
    return label;
}

static const struct {
    const char *name;
    uint8_t shift, width;
} dependencies[DEPENDENCY_COUNT] = {
    {"va_vdst", 12, 4}, {"va_sdst", 9, 3}, {"va_ssrc", 8, 1}, {"hold_cnt", 7, 1},
    {"vm_vsrc", 2, 3},  {"va_vcc", 1, 1},  {"sa_sdst", 0, 1},
};

unsigned dependency_count(uint64_t operand, DependencyCounter counter)
{
    unsigned limit = low_bits(dependencies[counter].width);
    unsigned count = operand >> dependencies[counter].shift & limit;
    return count < limit ? count : NO_WAIT;
}

Label dependency_label(const Gpu *gpu, uint64_t operand)
{
    Label label = {0};
    for (DependencyCounter counter = 0; counter < DEPENDENCY_COUNT; counter++)
        if (dependency_count(operand, counter) != NO_WAIT &&
            (counter != DEPENDENCY_HOLD_CNT || gpu_has(gpu, FEATURE_GFX10_B_ENCODING)))
            label =
                with_count(label, dependencies[counter].name, dependency_count(operand, counter));
    return label;
}
