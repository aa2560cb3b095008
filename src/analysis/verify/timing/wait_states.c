/* Finds instructions that come too soon after another, where the hardware has no interlock.
 *
 * From each consumer it walks back along every path, for as far as the longest rule that could
 * apply, and holds each producer that it meets against the table. No rule reaches further than
 * twenty wait states, and a walk of RDNA's is cut off, so the time is in proportion to the
 * function. */
#include "analysis/cfg/cfg.h"
#include "analysis/verify/timing/findings.h"
#include "analysis/verify/timing/gaps.h"
#include "target/dwords.h"

enum {
    GFX6 = 1 << 0,
    GFX7 = 1 << 1,
    GFX8 = 1 << 2,
    GFX900 = 1 << 3, /* and the others of gfx9 that have no matrix core */
    GFX908 = 1 << 4,
    GFX90A = 1 << 5,
    GFX942 = 1 << 6,
    GFX950 = 1 << 7,
    GFX10 = 1 << 8,
    GFX11 = 1 << 9,
    GFX12 = 1 << 10,
    GFX1250 = 1 << 11,
    GFX94X = GFX942 | GFX950,
    CDNA = GFX908 | GFX90A | GFX94X,
    GFX9S = GFX900 | CDNA,
    GCN = GFX6 | GFX7 | GFX8 | GFX9S,
};

enum {
    SCALARS = REG_OF_DWORDS(DWORD_SGPR0, DWORD_VGPR0),
    VGPRS = REG_OF_DWORDS(DWORD_VGPR0, DWORD_AGPR0 - DWORD_VGPR0),
    AGPRS = REG_OF_DWORDS(DWORD_AGPR0, DWORD_COUNT - DWORD_AGPR0),
    VECTORS = REG_OF_DWORDS(DWORD_VGPR0, DWORD_COUNT - DWORD_VGPR0),
    ANY = REG_OF_DWORDS(0, DWORD_COUNT),
};

typedef enum HazardRole {
    ISSUES, /* no operand is needed */
    WRITES,
    WRITES_NAMED, /* as an explicit operand */
    READS,
    READS_NAMED,
    READS_SRC1,
    READS_AB, /* any source of a matrix or dot product but its accumulator */
    READS_C,
    READS_DATA,
} HazardRole;

typedef enum HazardCondition {
    ALWAYS,
    SAME_REGISTER,
    OTHER_REGISTER,
    OTHER_OPCODE,
    SAME_HWREG,
} HazardCondition;

enum { PLUS_PASSES = 100, MOST_PASSES = 16 };
#define PASSES(more) (PLUS_PASSES + (more))

typedef struct HazardRule {
    UnitSet producer, consumer;
    unsigned gpus;
    HazardRole produces, consumes;
    Reg registers;
    int distance;
    HazardCondition condition;
    GapKind gap;
} HazardRule;

static const HazardRule rules[] = {
#define RULE(gpus, producer, produces, consumer, consumes, registers, distance, condition)         \
    {producer, consumer, gpus, produces, consumes, registers, distance, condition, GAP_WAIT_STATES},
#define UNTIL(gpus, producer, produces, consumer, consumes, registers, distance, gap)              \
    {producer, consumer, gpus, produces, consumes, registers, distance, ALWAYS, gap},
#include "analysis/verify/timing/wait_states.def"
#undef RULE
#undef UNTIL
};

static unsigned family_bit(const Gpu *gpu)
{
    if (gpu->generation != 9)
        return gpu_has(gpu, FEATURE_GFX1250_INSTS) ? GFX1250
               : gpu->generation > 9               ? GFX10 << (gpu->generation - 10)
                                                   : GFX6 << (MAX(gpu->generation, 6) - 6);
    return gpu_has(gpu, FEATURE_GFX950_INSTS)   ? GFX950
           : gpu_has(gpu, FEATURE_GFX940_INSTS) ? GFX942
           : gpu_has(gpu, FEATURE_GFX90A_INSTS) ? GFX90A
           : gpu_has(gpu, FEATURE_MAI_INSTS)    ? GFX908
                                                : GFX900;
}

static int distance_of(const HazardRule *rule, unsigned passes)
{
    return rule->distance > PLUS_PASSES / 2 ? rule->distance - PLUS_PASSES + (int)passes
                                            : rule->distance;
}

/* One pair of instructions. */

static bool plays(const Instr *mi, const Operand *op, HazardRole role)
{
    if (operand_is_def(op) != (role == WRITES || role == WRITES_NAMED))
        return false;
    bool is_named = !(op->flags & REG_IMPLICIT);
    OperandName name = opcode_operand(mi->opcode, (int)(op - mi->operands))->name;
    switch (role) {
    case WRITES_NAMED:
    case READS_NAMED: return is_named;
    case READS_SRC1: return name == OPND_SRC1;
    case READS_AB: return is_named && name != OPND_SRC2;
    case READS_C: return name == OPND_SRC2;
    case READS_DATA: return name == OPND_VDATA || name == OPND_VDATA_IN;
    default: return true;
    }
}

static int64_t hardware_register(const Instr *mi)
{
    enum { ID_MASK = 63 };
    const Operand *op = instr_operand(mi, OPND_SIMM16);
    return op && operand_is_imm(op) ? op->imm & ID_MASK : -1;
}

typedef struct Hazard {
    const HazardRule *rule;
    Instr *producer, *consumer;
    const Operand *produced, *consumed; /* either may be NULL */
    int needed, found;
} Hazard;

static bool find_consumed(const Gpu *gpu, Hazard *hazard, Reg reg)
{
    const HazardRule *rule = hazard->rule;
    if (rule->consumes == ISSUES)
        return true;
    FOR_OPERANDS (op, hazard->consumer) {
        Reg taken = timing_register(gpu, hazard->consumer, op);
        hazard->consumed = op;
        if (taken && reg_overlaps(taken, reg) && plays(hazard->consumer, op, rule->consumes) &&
            rule->condition != (taken == reg ? OTHER_REGISTER : SAME_REGISTER))
            return true;
    }
    return false;
}

static bool rule_applies(const Gpu *gpu, Hazard *hazard)
{
    const HazardRule *rule = hazard->rule;
    const Instr *producer = hazard->producer, *consumer = hazard->consumer;
    if ((rule->condition == OTHER_OPCODE && producer->opcode == consumer->opcode) ||
        (rule->condition == SAME_HWREG &&
         hardware_register(producer) != hardware_register(consumer)))
        return false;
    if (rule->produces == ISSUES)
        return true;
    FOR_OPERANDS (op, producer) {
        Reg reg = timing_register(gpu, producer, op);
        hazard->produced = op;
        if (reg && reg_overlaps(reg, rule->registers) && plays(producer, op, rule->produces) &&
            find_consumed(gpu, hazard, reg))
            return true;
    }
    return false;
}

/* The walk back. */

typedef struct InstrTiming {
    UnitSet units;
    uint8_t passes;
    uint8_t width; /* in the kind of gap that is being checked */
    uint8_t added; /* what a fault has asked to have in front of it */
} InstrTiming;

typedef struct BlockVisit {
    const Instr *consumer;
    int distance;
} BlockVisit;

typedef struct HazardSearch {
    Function *fn;
    InstrTiming *instrs;
    BlockVisit *visits;
    GPtrArray *rules;    /* those of this GPU and gap whose producer the function has */
    GPtrArray *relevant; /* those of them that the consumer is subject to */
    UnitSet producers;
    int reach;
    unsigned budget;
    Hazard worst;
} HazardSearch;

static void try_producer(HazardSearch *search, Instr *producer, int distance)
{
    const InstrTiming *timing = &search->instrs[producer->id];
    for (unsigned i = 0; i < search->relevant->len; i++) {
        const HazardRule *rule = search->relevant->pdata[i];
        if (!(rule->producer & timing->units))
            continue;
        Hazard hazard = {rule, producer, search->worst.consumer,
                         .needed = distance_of(rule, timing->passes), .found = distance};
        if (hazard.needed - distance > search->worst.needed - search->worst.found &&
            rule_applies(&search->fn->gpu, &hazard))
            search->worst = hazard;
    }
}

/* `mi` is the last instruction of the block to look at, or NULL. */
static void walk_back(HazardSearch *search, Block *block, Instr *mi, int distance)
{
    for (; mi && distance < search->reach && search->budget; mi = mi->prev, search->budget--) {
        const InstrTiming *timing = &search->instrs[mi->id];
        if (timing->units & search->producers)
            try_producer(search, mi, distance);
        distance += timing->width + timing->added;
    }
    if (distance >= search->reach)
        return;
    BlockList predecessors = cfg_predecessors(search->fn, block);
    for (unsigned i = 0; i < predecessors.count && search->budget; i++) {
        Block *from = predecessors.blocks[i];
        BlockVisit *visit = &search->visits[from->id];
        search->budget--;
        if (visit->consumer == search->worst.consumer && visit->distance <= distance)
            continue;
        *visit = (BlockVisit){search->worst.consumer, distance};
        walk_back(search, from, from->last, distance);
    }
}

static void find_worst(HazardSearch *search, Instr *consumer)
{
    /* It bounds the walk through a great many blocks or instructions that take no time. */
    enum { MOST_STEPS = 2000 };
    search->worst = (Hazard){.consumer = consumer};
    search->producers = search->reach = 0;
    search->budget = MOST_STEPS;
    g_ptr_array_set_size(search->relevant, 0);
    for (unsigned i = 0; i < search->rules->len; i++) {
        const HazardRule *rule = search->rules->pdata[i];
        if (rule->consumer & search->instrs[consumer->id].units) {
            g_ptr_array_add(search->relevant, (void *)rule);
            search->producers |= rule->producer;
            search->reach = MAX(search->reach, distance_of(rule, MOST_PASSES));
        }
    }
    walk_back(search, consumer->block, consumer->prev, 0);
}

static void report_hazard(GArray *findings, const Hazard *hazard)
{
    const Operand *op = hazard->consumed ?: hazard->produced;
    const char *consumer = opcode_name(hazard->consumer->opcode);
    Label cause = label_printf("%s on line %u", opcode_name(hazard->producer->opcode),
                               hazard->producer->line);
    if (op)
        cause = label_printf("%s %s %s", cause.text,
                             hazard->rule->produces == WRITES ? "writes" : "reads",
                             phys_label(op->reg).text);
    char *message =
        hazard->rule->gap == GAP_WAIT_STATES
            ? g_strdup_printf(
                  "%s needs %d wait state%s after %s, and has %d; put %d more before it", consumer,
                  hazard->needed, hazard->needed == 1 ? "" : "s", cause.text, hazard->found,
                  hazard->needed - hazard->found)
            : g_strdup_printf("%s comes too soon after %s; put %s before it", consumer, cause.text,
                              gap_remedy(hazard->rule->gap));
    findings_add(findings, hazard->consumer, hazard->consumed, "missing-wait-states",
                 findings_key(hazard->consumer, hazard->producer), message);
}

/* Clauses. With XNACK a run of scalar or of vector memory instructions is replayed after a page
 * fault, so none of them may overwrite what one of them reads. Scalar loads finish in any order,
 * so that holds for their whole run. No guide says how far back a vector replay goes. LLVM looks
 * back five instructions, and what lies beyond is a doubt. */

enum { VECTOR_REPLAY_REACH = 5 };

/* Memory instructions are numbered from 1, and each field but the first holds such a number. */
typedef struct SoftClause {
    UnitSet unit;
    unsigned count, first, last_result;
    unsigned last_clash; /* the earlier instruction of the latest pair that clashes */
    unsigned clashing_dword;
    unsigned doubted; /* the first of the last clause to be doubted */
    unsigned last_read[DWORD_COUNT], last_written[DWORD_COUNT];
} SoftClause;

static void join_clause(const Gpu *gpu, SoftClause *clause, const Instr *mi)
{
    clause->count++;
    FOR_OPERANDS (op, mi)
        FOR_DWORDS (dword, timing_register(gpu, mi, op)) {
            (operand_is_def(op) ? clause->last_written : clause->last_read)[dword] = clause->count;
            clause->last_result = operand_is_def(op) ? clause->count : clause->last_result;
            unsigned clash = MIN(clause->last_read[dword], clause->last_written[dword]);
            if (clash > clause->last_clash) {
                clause->last_clash = clash;
                clause->clashing_dword = dword;
            }
        }
}

/* Whether its last instruction makes it unsafe to replay from that one on. */
static bool spoils_replay(const SoftClause *clause, unsigned from, unsigned last_load,
                          const Instr *mi)
{
    return last_load >= from && (clause->last_clash >= from || instr_is(mi, IS_STORES));
}

static void check_clause(HazardSearch *search, GArray *findings, SoftClause *clause, Instr *mi)
{
    InstrTiming *timing = &search->instrs[mi->id];
    UnitSet unit = timing->units & (UNIT_SMEM | UNIT_VMEM);
    if (unit != clause->unit || timing->added)
        clause->first = clause->count + 1;
    clause->unit = unit;
    if (!unit)
        return;
    unsigned last_load = clause->last_result, from = clause->first;
    join_clause(&search->fn->gpu, clause, mi);
    if (unit == UNIT_VMEM && clause->count - from > VECTOR_REPLAY_REACH)
        from = clause->count - VECTOR_REPLAY_REACH;
    bool is_sure = spoils_replay(clause, from, last_load, mi);
    if (!is_sure &&
        (clause->doubted == clause->first || !spoils_replay(clause, clause->first, last_load, mi)))
        return;
    Label harm = clause->last_clash >= (is_sure ? from : clause->first)
                     ? label_printf("overwrites its own input %s",
                                    phys_label(REG_OF_DWORDS(clause->clashing_dword, 1)).text)
                     : label_printf("may store to what it loads");
    findings_add(findings, mi, NULL, "missing-wait-states", findings_key(mi, NULL) + !is_sure,
                 g_strdup_printf("this joins a clause that XNACK may replay, and that then %s; put "
                                 "a wait state before it%s",
                                 harm.text, is_sure ? "" : ", if a replay can go back that far"));
    g_array_index(findings, TimingFinding, findings->len - 1).fault.is_unsure = !is_sure;
    if (!is_sure) {
        clause->doubted = clause->first;
        return;
    }
    timing->added = 1;
    clause->first = clause->count;
}

/* The function. */

static void check_gaps(HazardSearch *search, GArray *findings, GapKind gap, UnitSet present)
{
    Function *fn = search->fn;
    const Gpu *gpu = &fn->gpu;
    bool has_clauses = gap == GAP_WAIT_STATES && gpu->xnack && gpu->generation < 10;
    g_ptr_array_set_size(search->rules, 0);
    for (const HazardRule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++)
        if (rule->gap == gap && rule->gpus & family_bit(gpu) && rule->producer & present)
            g_ptr_array_add(search->rules, (void *)rule);
    if (!search->rules->len && !has_clauses)
        return;
    FOR_BLOCKS (block, fn)
        search->visits[block->id] = (BlockVisit){0};
    FOR_ALL_INSTRS (mi, fn) {
        InstrTiming *timing = &search->instrs[mi->id];
        timing->width = gap_width(gap, gpu, mi, timing->units);
        timing->added = 0;
    }
    SoftClause clause = {0};
    FOR_ALL_INSTRS (mi, fn) {
        if (timing_skips(mi))
            continue;
        find_worst(search, mi);
        if (search->worst.rule)
            report_hazard(findings, &search->worst);
        search->instrs[mi->id].added = search->worst.needed - search->worst.found;
        if (has_clauses)
            check_clause(search, findings, &clause, mi);
    }
}

GArray *find_missing_wait_states(Function *fn)
{
    g_autofree InstrTiming *instrs = g_new(InstrTiming, instr_count(fn));
    g_autofree BlockVisit *visits = g_new(BlockVisit, block_count(fn));
    g_autoptr(GPtrArray) usable = g_ptr_array_new();
    g_autoptr(GPtrArray) relevant = g_ptr_array_new();
    HazardSearch search = {fn, instrs, visits, usable, .relevant = relevant};
    UnitSet present = 0;
    FOR_ALL_INSTRS (mi, fn) {
        instrs[mi->id] =
            (InstrTiming){units_of(&fn->gpu, mi), .passes = units_passes(&fn->gpu, mi)};
        present |= instrs[mi->id].units;
    }
    GArray *findings = findings_new();
    for (GapKind gap = 0; gap < GAP_KINDS; gap++)
        if (gap_matters_on(gap, &fn->gpu))
            check_gaps(&search, findings, gap, present);
    return findings;
}
