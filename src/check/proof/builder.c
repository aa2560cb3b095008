/* Reading and writing registers while one segment is translated. What a segment reads before it
 * writes is an alias with no target yet, which ssa.c fills in. */
#include "check/proof/builder.h"

#include "target/dwords.h"

void builder_refuse(GraphBuilder *builder, const char *why)
{
    if (!builder->graph->unsupported)
        builder->graph->unsupported = g_strdup_printf(
            "%s at line %u %s", opcode_name(builder->mi->opcode), builder->mi->line, why);
}

TermRef builder_term(GraphBuilder *builder, ValueTermKind kind, uint32_t x, uint32_t y, uint32_t z)
{
    Instr *mi = builder_origin(builder);
    ValueTerm term = {kind, mi ? mi->opcode : NO_OPCODE, builder->segment, x, y, z, .mi = mi};
    g_array_append_val(builder->graph->terms, term);
    return term_ref(builder->graph->terms->len - 1);
}

TermRef builder_constant(GraphBuilder *builder, uint32_t bits)
{
    void *key = GUINT_TO_POINTER(bits);
    TermRef ref = GPOINTER_TO_UINT(g_hash_table_lookup(builder->constants, key));
    if (!ref) {
        ref = builder_term(builder, TERM_CONSTANT, bits, 0, 0);
        g_hash_table_insert(builder->constants, key, GUINT_TO_POINTER(ref));
    }
    return ref;
}

TermRef builder_literal(GraphBuilder *builder, int64_t imm, unsigned index)
{
    return builder_term(builder, TERM_LITERAL, (uint32_t)imm, (uint64_t)imm >> 32, index);
}

TermRef builder_join(GraphBuilder *builder, TermRef low, TermRef high)
{
    if (term_part(low) == TERM_LOW && high == low - TERM_LOW + TERM_HIGH)
        return low - TERM_LOW;
    return builder_term(builder, TERM_PACK, low, high, 0);
}

uint32_t builder_new_locations(GraphBuilder *builder, unsigned count, bool is_vector)
{
    uint32_t first = builder->locations->len;
    ValueLocation location = {.initial = term_ref(UNDEF_TERM), .is_vector = is_vector};
    while (count--)
        g_array_append_val(builder->locations, location);
    return first;
}

ValueLocation *builder_location(const GraphBuilder *builder, uint32_t location)
{
    return &g_array_index(builder->locations, ValueLocation, location);
}

PartRange builder_physical(Reg reg)
{
    return (PartRange){phys_first_dword(reg), phys_first_part(reg) % 2, phys_parts(reg)};
}

static bool changes_by_itself(Reg reg)
{
    return reg == REG_SRC_SCC || reg == REG_SRC_VCCZ || reg == REG_SRC_EXECZ ||
           reg == REG_LDS_DIRECT || reg == REG_PC_REG || reg == REG_SRC_POPS_EXITING_WAVE_ID;
}

PartRange builder_storage(GraphBuilder *builder, const Operand *op)
{
    const Function *fn = builder->fn;
    if (!operand_is_reg(op) || !op->reg)
        return (PartRange){0};
    unsigned parts = reg_parts(fn, op->reg);
    if (parts > 64 || subreg_first(op->subreg) + subreg_parts(op->subreg) > parts ||
        (reg_is_physical(op->reg) && phys_first_part(op->reg) + parts > 2 * DWORD_COUNT)) {
        builder_refuse(builder, "names a part that its register lacks");
        return (PartRange){0};
    }
    if (reg_is_physical(op->reg)) {
        if (changes_by_itself(op->reg))
            builder_refuse(builder, "names a register that changes by itself");
        return builder_physical(dwords_of_operand(&fn->gpu, builder->mi->opcode, op));
    }
    uint32_t *location = &builder->vreg_locations[reg_index(op->reg)];
    if (!*location) {
        RegClass rc = reg_class(fn, op->reg);
        if (!class_is_known(rc) || class_is_generic(rc) || class_bits(rc) == 1 ||
            (class_banks(rc) != BANK_SGPR && class_banks(rc) & BANK_SGPR))
            builder_refuse(builder, "has a register whose class is not settled");
        *location = builder_new_locations(builder, (parts + 1) / 2, class_banks(rc) != BANK_SGPR);
    }
    return (PartRange){*location, subreg_first(op->subreg),
                       op->subreg ? subreg_parts(op->subreg) : parts};
}

bool builder_is_vector(const GraphBuilder *builder, PartRange storage)
{
    return storage.count && builder_location(builder, storage.location)->is_vector;
}

static bool is_null(uint32_t location)
{
    return location >= phys_first_dword(REG_SGPR_NULL) &&
           location < phys_first_dword(REG_SGPR_NULL256) + phys_dwords(REG_SGPR_NULL256);
}

TermRef builder_get(GraphBuilder *builder, uint32_t index)
{
    if (is_null(index))
        return builder_constant(builder, 0);
    ValueLocation *location = builder_location(builder, index);
    if (location->written <= builder->segment && location->read <= builder->segment) {
        location->read = builder->segment + 1;
        location->value = builder_term(builder, TERM_ALIAS, term_ref(UNDEF_TERM), 0, 0);
        SsaBinding read = {builder->segment, index, location->value};
        g_array_append_val(builder->reads, read);
    }
    return location->value;
}

void builder_set(GraphBuilder *builder, uint32_t index, TermRef term)
{
    ValueLocation *location = builder_location(builder, index);
    if (location->written <= builder->segment) {
        location->written = builder->segment + 1;
        SsaBinding write = {builder->segment, .location = index};
        g_array_append_val(builder->writes, write);
    }
    location->value = term;
}

bool builder_exec_is_full(const GraphBuilder *builder)
{
    const ExecValue *exec = graph_exec(builder->graph, builder->exec);
    return exec->low == exec->high &&
           graph_term(builder->graph, exec->low)->kind == TERM_CONSTANT &&
           graph_constant(builder->graph, exec->low) == UINT32_MAX;
}

/* The select, if the term was last written under the present exec. */
static const ValueTerm *selected_now(const GraphBuilder *builder, TermRef ref)
{
    const ValueTerm *term = graph_term(builder->graph, ref);
    return term->kind == TERM_SELECT && term->z == builder->exec ? term : NULL;
}

static TermRef get_lanes(GraphBuilder *builder, uint32_t location, bool all_lanes)
{
    TermRef ref = builder_get(builder, location);
    const ValueTerm *select = all_lanes ? NULL : selected_now(builder, ref);
    return select ? select->x : ref;
}

void builder_read(GraphBuilder *builder, PartRange storage, bool all_lanes, HalfTerms *halves)
{
    halves->count = storage.count;
    for (unsigned i = 0; i < storage.count; i++) {
        unsigned part = storage.first + i;
        halves->refs[i] = get_lanes(builder, storage.location + part / 2, all_lanes) |
                          (part % 2 ? TERM_HIGH : TERM_LOW);
    }
}

static void set_lanes(GraphBuilder *builder, uint32_t index, bool all_lanes, TermRef value)
{
    if (!all_lanes && builder_location(builder, index)->is_vector &&
        !builder_exec_is_full(builder)) {
        TermRef old = builder_get(builder, index);
        const ValueTerm *select = selected_now(builder, old);
        if (value == old)
            return;
        value = builder_term(builder, TERM_SELECT, value, select ? select->y : old, builder->exec);
    }
    builder_set(builder, index, value);
    uint32_t lanes = builder_location(builder, index)->lanes;
    for (unsigned lane = 0; lanes && lane < 64; lane++)
        if (builder->tracked_lanes >> lane & 1)
            builder_set(builder, lanes + lane, builder_term(builder, TERM_LANE, value, lane, 0));
}

/* Parts that `halves` lacks become undefined. */
void builder_write(GraphBuilder *builder, PartRange storage, bool all_lanes,
                   const HalfTerms *halves)
{
    unsigned end = storage.first + storage.count;
    for (unsigned dword = storage.first / 2; 2 * dword < end && storage.count; dword++) {
        uint32_t location = storage.location + dword;
        TermRef pair[2];
        for (unsigned half = 0; half < 2; half++) {
            unsigned part = 2 * dword + half, which = half ? TERM_HIGH : TERM_LOW;
            if (part < storage.first || part >= end)
                pair[half] = get_lanes(builder, location, all_lanes) | which;
            else if (part - storage.first < halves->count)
                pair[half] = halves->refs[part - storage.first];
            else
                pair[half] = term_ref(UNDEF_TERM) | which;
        }
        set_lanes(builder, location, all_lanes, builder_join(builder, pair[0], pair[1]));
    }
}

void builder_forget(GraphBuilder *builder, PartRange storage)
{
    static const HalfTerms none;
    builder_write(builder, storage, false, &none);
}

void builder_read_operand(GraphBuilder *builder, const Operand *op, bool all_lanes,
                          HalfTerms *halves)
{
    PartRange storage = builder_storage(builder, op);
    if (!(op->flags & REG_UNDEF)) {
        builder_read(builder, storage, all_lanes, halves);
        return;
    }
    halves->count = storage.count;
    for (unsigned i = 0; i < storage.count; i++)
        halves->refs[i] = term_ref(UNDEF_TERM) | (i % 2 ? TERM_HIGH : TERM_LOW);
}

/* Whether an earlier def of the instruction has already said `undef` for the same register. */
static bool follows_def(const Instr *mi, const Operand *def)
{
    FOR_OPERANDS (op, mi) {
        if (op == def)
            break;
        if (operand_is_def(op) && op->reg == def->reg)
            return true;
    }
    return false;
}

void builder_write_operand(GraphBuilder *builder, const Operand *op, bool all_lanes,
                           const HalfTerms *halves)
{
    PartRange storage = builder_storage(builder, op);
    if (op->flags & REG_UNDEF && op->subreg && storage.count && operand_is_virtual(op) &&
        !follows_def(builder->mi, op))
        builder_forget(builder, (PartRange){storage.location, 0, reg_parts(builder->fn, op->reg)});
    builder_write(builder, storage, all_lanes, halves);
}

void builder_note_exec(GraphBuilder *builder)
{
    ValueGraph *graph = builder->graph;
    TermRef low = builder_get(builder, phys_first_dword(REG_EXEC_LO));
    bool is_wide = builder->fn->gpu.wave_size == 64;
    ExecValue exec = {low, is_wide ? builder_get(builder, phys_first_dword(REG_EXEC_HI)) : low,
                      builder->mi, builder->mi ? builder->mi->opcode : NO_OPCODE};
    /* Code that changes exec for a moment soon puts back the value that it had. */
    enum { FARTHEST = 8 };
    uint32_t first = graph_segment(graph, builder->segment)->first_exec;
    for (uint32_t i = graph->execs->len; i > first && i + FARTHEST > graph->execs->len; i--)
        if (graph_exec(graph, i - 1)->low == exec.low &&
            graph_exec(graph, i - 1)->high == exec.high) {
            builder->exec = i - 1;
            return;
        }
    builder->exec = graph->execs->len;
    g_array_append_val(graph->execs, exec);
}

void builder_start_segment(GraphBuilder *builder)
{
    ValueGraph *graph = builder->graph;
    Segment *segment = graph_segment(graph, builder->segment);
    segment->first_exec = graph->execs->len;
    segment->first_effect = graph->effects->len;
    segment->first_term = graph->terms->len;
    segment->first_computation = graph->computations->len;
    builder->mi = NULL;
    builder_note_exec(builder);
}
