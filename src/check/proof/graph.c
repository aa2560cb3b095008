/* Makes a function's ValueGraph: cuts it into segments, translates each, and joins them. */
#include "analysis/live/liveness.h"
#include "check/proof/builder.h"
#include "function/conventions.h"
#include "function/frame.h"
#include "function/mode.h"
#include "llvmir/attributes.h"
#include "target/dwords.h"
#include "target/traits.h"
#include "text/header.h"

enum { MOST_SEGMENTS = 1 << 18, MOST_TERMS = 1 << 24 };

/* The parameters and the result, without the attributes that passes add after them. */
static Span signature_of(const Function *fn)
{
    Span signature = fn->ir_definition;
    while (signature.end > signature.start && signature.end[-1] != ')')
        signature.end--;
    return signature;
}

static GString *context_of(Function *fn)
{
    GString *context = g_string_new(fn->gpu.name);
    g_string_append_printf(context, " %u %u ", fn->gpu.wave_size, mode_register(fn));
    for (size_t i = 0; i < G_N_ELEMENTS(fn->gpu.features); i++)
        g_string_append_printf(context, "%" G_GINT64_MODIFIER "x ", fn->gpu.features[i]);
    span_append(context, signature_of(fn));
    const json_t *inputs = header_member(fn, "machineFunctionInfo", "argumentInfo");
    char *text = inputs ? json_dumps(inputs, JSON_SORT_KEYS | JSON_ENCODE_ANY) : NULL;
    g_string_append(context, text ? text : "");
    free(text);
    return context;
}

static void find_live_ins(ValueGraph *graph)
{
    const Conventions *conventions = conventions_of(graph->fn);
    const BlockHead *head = graph->fn->first->head;
    memcpy(graph->live_ins, conventions->reserved, sizeof graph->live_ins);
    if (!conventions->lists_live_ins)
        memset(graph->live_ins, UINT8_MAX, sizeof graph->live_ins);
    for (uint32_t i = 0; i < head->live_in_count; i++)
        if (reg_is_physical(head->live_ins[i].reg))
            FOR_DWORDS (dword, head->live_ins[i].reg)
                bitset_add(graph->live_ins, dword);
}

static void find_preserved(ValueGraph *graph)
{
    Function *fn = graph->fn;
    const Conventions *conventions = conventions_of(fn);
    const RegMask *owed = conventions_owed(fn);
    if (!owed && !(conventions->has_caller && frame_of(fn)->knows_callee_saves))
        return;
    graph->preserves = owed ? PRESERVES_ALL : PRESERVES_SGPRS;
    graph->is_local = ir_has_local_linkage(ir_function_of(fn));
    for (unsigned dword = 0; dword < DWORD_COUNT; dword++)
        if (bitset_has(conventions->by_convention.preserved, dword) &&
            (graph->preserves == PRESERVES_ALL ||
             (dword < DWORD_TTMP0 && !bitset_has(conventions->reserved, dword))))
            bitset_add(graph->callee_saved, dword);
    if (graph->preserves == PRESERVES_ALL)
        bitset_add(graph->callee_saved, STACK_POINTER);
}

/* Only these can hold anything but what they held at entry, or what a callee left there. */
static void find_named(GraphBuilder *builder)
{
    uint64_t named[BITSET_WORDS(DWORD_COUNT)] = {0};
    FOR_ALL_INSTRS (mi, builder->fn)
        FOR_OPERANDS (op, mi) {
            if (operand_is_physical(op))
                FOR_DWORDS (dword, op->reg)
                    bitset_add(named, dword);
            for (size_t i = 0; op->kind == OPERAND_REG_MASK && i < G_N_ELEMENTS(named); i++)
                named[i] |= builder->graph->callee_saved[i] & ~op->mask->preserved[i];
        }
    static const Reg implied[] = {REG_SCC, REG_VCC_LO, REG_VCC_HI, REG_M0};
    for (size_t i = 0; i < G_N_ELEMENTS(implied); i++)
        bitset_add(named, phys_first_dword(implied[i]));
    for (uint32_t dword = 0; dword < DWORD_COUNT; dword++)
        if (bitset_has(named, dword))
            g_array_append_val(builder->named, dword);
}

static bool does_nothing(const Instr *mi)
{
    switch (mi->opcode) {
    case OP_BUNDLE:
    case OP_CFI_INSTRUCTION:
    case OP_FAKE_USE:
    case OP_SCHED_BARRIER:
    case OP_SCHED_GROUP_BARRIER:
    case OP_IGLP_OPT: return true;
    default:
        return instr_is_debug(mi) || instr_is_phi(mi) || opcode_has(mi->opcode, TRAIT_SOFT_WAIT);
    }
}

/* Why it cannot be translated, or NULL. */
static const char *obstacle(const Instr *mi)
{
    if (instr_is(mi, IS_GENERIC))
        return "is generic";
    if (!instr_is_understood(mi))
        return "is not known with these operands";
    if (mi->opcode == OP_STRICT_WWM || mi->opcode == OP_STRICT_WQM ||
        mi->opcode == OP_SI_INIT_EXEC || mi->opcode == OP_SI_INIT_EXEC_FROM_INPUT ||
        mi->opcode == OP_SI_INIT_WHOLE_WAVE)
        return "changes the lanes that earlier instructions run in";
    if (mi->opcode == OP_S_SET_GPR_IDX_ON)
        return "changes the registers that later instructions name";
    return NULL;
}

/* After allocation a tuple may be copied or stored while some of it holds no value. Only the kill
 * flags and live-in lists say so, and a later pass may leave anything there. */
static void forget_stale_parts(GraphBuilder *builder, Instr *mi)
{
    if (mi->flags & INSTR_BUNDLED || !(instr_is_copy(mi) || instr_is(mi, IS_STORES | IS_RETURN)))
        return;
    FOR_OPERANDS (op, mi) {
        if (!operand_reads(op) || !operand_is_physical(op) || phys_dwords(op->reg) < 2 ||
            !dwords_is_ordinary(phys_first_dword(op->reg)) ||
            !conventions_of(builder->fn)->lists_live_ins)
            continue;
        PartMask held = live_declared_parts(builder->fn, op->reg, point_before(mi));
        for (unsigned dword = 0; held && dword < phys_dwords(op->reg); dword++)
            if (!(held >> 2 * dword & 3))
                builder_forget(builder, (PartRange){phys_first_dword(op->reg) + dword, 0, 2});
    }
}

/* It returns the last instruction that it took in. */
static Instr *translate(GraphBuilder *builder, Instr *mi)
{
    builder->mi = mi;
    if (does_nothing(mi))
        return mi;
    if (obstacle(mi)) {
        builder_refuse(builder, obstacle(mi));
        return mi;
    }
    forget_stale_parts(builder, mi);
    builder->past_pc = mi->opcode == OP_S_GETPC_B64 ? 0 : builder->past_pc + 1;
    Instr *last = compound_pc_relative(builder);
    if (!last && !moves_translate(builder) && !control_translate(builder) &&
        !compound_translate(builder))
        operation_translate(builder);
    builder_note_exec(builder);
    return last ? last : mi;
}

static void translate_leg(GraphBuilder *builder, const Leg *leg)
{
    bool feeds_phis = leg->enters;
    if (leg->enters)
        control_enter_block(builder, leg->block);
    for (Instr *mi = leg->first; mi != leg->end; mi = translate(builder, mi)->next)
        if (feeds_phis && instr_is(mi, IS_TERMINATOR)) {
            control_feed_phis(builder, leg->block, NULL);
            feeds_phis = false;
        }
    if (feeds_phis)
        control_feed_phis(builder, leg->block, NULL);
    if (leg->leaves_to)
        control_feed_phis(builder, leg->block, leg->leaves_to);
}

static void translate_segment(GraphBuilder *builder)
{
    ValueGraph *graph = builder->graph;
    const uint32_t *legs = &g_array_index(builder->first_legs, uint32_t, builder->segment);
    uint32_t first_write = builder->writes->len;
    builder_start_segment(builder);
    for (uint32_t i = legs[0]; i < legs[1] && !graph->unsupported; i++)
        translate_leg(builder, &g_array_index(builder->legs, Leg, i));
    for (uint32_t i = first_write; i < builder->writes->len; i++) {
        SsaBinding *write = &g_array_index(builder->writes, SsaBinding, i);
        write->term = builder_location(builder, write->location)->value;
    }
    Segment *segment = graph_segment(graph, builder->segment);
    segment->exec_count = graph->execs->len - segment->first_exec;
    segment->last_exec = builder->exec;
    segment->effect_count = graph->effects->len - segment->first_effect;
}

static void build(GraphBuilder *builder)
{
    ValueGraph *graph = builder->graph;
    builder_term(builder, TERM_UNDEF, 0, 0, 0);
    builder_new_locations(builder, DWORD_VGPR0, false);
    builder_new_locations(builder, DWORD_COUNT - DWORD_VGPR0, true);
    for (unsigned dword = 0; dword < DWORD_COUNT; dword++)
        builder_location(builder, dword)->initial = builder_term(builder, TERM_INPUT, dword, 0, 0);
    find_live_ins(graph);
    find_preserved(graph);
    find_named(builder);
    segments_find(builder);
    moves_track_lanes(builder);
    control_plan_phis(builder);
    for (; builder->segment < graph->segments->len && !graph->unsupported; builder->segment++) {
        translate_segment(builder);
        if (!graph->unsupported &&
            (builder->segment >= MOST_SEGMENTS || graph->terms->len > MOST_TERMS))
            graph->unsupported = g_strdup("the function is too large");
    }
    if (!graph->unsupported)
        ssa_connect(builder);
}

static GArray *array_of(size_t size, size_t reserved)
{
    return g_array_sized_new(false, false, size, reserved);
}

static void build_graph(ValueGraph *graph)
{
    Function *fn = graph->fn;
    g_autoptr(GArray) legs = array_of(sizeof(Leg), 0), first_legs = array_of(sizeof(uint32_t), 0);
    g_autoptr(GArray) locations = array_of(sizeof(ValueLocation), DWORD_COUNT + vreg_count(fn));
    g_autoptr(GArray) reads = array_of(sizeof(SsaBinding), 0),
                      writes = array_of(sizeof(SsaBinding), 0);
    g_autoptr(GArray) named = array_of(sizeof(uint32_t), 0);
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) constants = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *vreg_locations = g_new0(uint32_t, vreg_count(fn));
    g_autofree uint32_t *phi_locations = g_new0(uint32_t, instr_count(fn));
    g_autofree GPtrArray **phi_sources = g_new0(GPtrArray *, block_count(fn));
    g_autofree uint64_t *hoisted = g_new0(uint64_t, BITSET_WORDS(instr_count(fn)));
    build(&(GraphBuilder){fn, graph, legs, first_legs, locations, reads, writes, vreg_locations,
                          phi_locations, phi_sources, hoisted, slots, constants, .named = named});
    for (unsigned id = 0; id < block_count(fn); id++)
        g_clear_pointer(&phi_sources[id], g_ptr_array_unref);
}

ValueGraph *value_graph_new(Function *fn)
{
    ValueGraph *graph = g_new(ValueGraph, 1);
    *graph = (ValueGraph){
        .fn = fn,
        .context = context_of(fn),
        .stack_regs = {header_info_reg(fn, "scratchRSrcReg"),
                       header_info_reg(fn, "stackPtrOffsetReg"),
                       header_info_reg(fn, "frameOffsetReg")},
        .is_lowered = frame_of(fn)->is_described && frame_is_lowered(fn),
        .segments = array_of(sizeof(Segment), 0),
        .predecessors = array_of(sizeof(uint32_t), 0),
        .terms = array_of(sizeof(ValueTerm), DWORD_COUNT + 4 * fn->size),
        .phi_inputs = array_of(sizeof(TermRef), 0),
        .execs = array_of(sizeof(ExecValue), 0),
        .computations = array_of(sizeof(Computation), fn->size),
        .uses = array_of(sizeof(TermUse), 2 * fn->size),
        .words = array_of(sizeof(uint32_t), 4 * fn->size),
        .effects = array_of(sizeof(uint32_t), 0),
        .symbols = g_ptr_array_new_with_free_func(g_free),
    };
    if (fn->first)
        build_graph(graph);
    else
        graph->unsupported = g_strdup("the function has no blocks");
    return graph;
}

void value_graph_free(ValueGraph *graph)
{
    if (!graph)
        return;
    GArray *arrays[] = {graph->segments,   graph->predecessors, graph->terms,
                        graph->phi_inputs, graph->execs,        graph->computations,
                        graph->uses,       graph->words,        graph->effects};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_ptr_array_unref(graph->symbols);
    g_string_free(graph->context, true);
    g_free(graph->unsupported);
    g_free(graph);
}

const Computation *graph_bit_operation(const ValueGraph *graph, TermRef ref)
{
    const ValueTerm *term = graph_term(graph, graph_resolve(graph, ref));
    const Computation *made = term->kind == TERM_RESULT ? graph_computation(graph, term->x) : NULL;
    bool is_on_bits = made && (made->opcode == OP_S_AND_B32 || made->opcode == OP_S_OR_B32 ||
                               made->opcode == OP_S_XOR_B32 || made->opcode == OP_S_ANDN2_B32);
    return is_on_bits && term->y == 0 && made->use_count == 2 && made->exec_use == EXEC_UNUSED
               ? made
               : NULL;
}

TermRef graph_source(const ValueGraph *graph, const Computation *computation, unsigned i)
{
    return graph_resolve(graph, graph_use(graph, computation->first_use + i)->term);
}
