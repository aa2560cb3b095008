/* Compiles a function block by block. PHIs and the control-flow pseudos mean what LLVM lowers them
 * to, so the order of a block's steps is not quite that of its instructions:
 *
 *     scalar PHIs; SI_END_CF and the first half of SI_ELSE; vector PHIs; the body; copies for the
 *     successors' PHIs, made in the lanes that are about to leave; the terminators. */
#include "wave/compile/compile.h"

#include "analysis/live/liveness.h"
#include "analysis/verify/timing/stage.h"
#include "text/header.h"
#include "wave/shader/shader.h"

/* A value that a block hands to a PHI in its successor. */
typedef struct PhiInput {
    Instr *phi;
    const Operand *source;
    Ref incoming;
    struct PhiInput *next;
} PhiInput;

typedef struct FunctionCompiler {
    Compiler compiler;
    Arena arena;
    PhiInput **phi_inputs; /* by block id */
    Ref *incoming;         /* by the id of a PHI */
    uint64_t *hoisted;     /* a set of instruction ids */
    Ref saved_exec;        /* between the halves of SI_ELSE */
    bool tracks_liveness;
    Instr *mi, renamed; /* the compiler is given the second if the first's opcode has a new name */
    size_t first_step;  /* of the instruction */
} FunctionCompiler;

static const CompilerPart *const parts[] = {&generic_part, &shader_part};

#define FOR_HOOKS(part, hook)                                                                      \
    for (const CompilerPart *const *each_ = parts, *part; each_ < parts + G_N_ELEMENTS(parts);     \
         each_++)                                                                                  \
        if ((part = *each_)->hook)

static void decode_any(Decoded *decoded, Opcode opcode)
{
    Decoded blank = {.support = SUPPORT_EXACT, .family = opcode_family(opcode)};
    FOR_HOOKS (part, decode) {
        *decoded = blank;
        if (part->decode(decoded, opcode))
            return;
    }
    decode(decoded, opcode);
}

/* Worked out once for the process, by whichever thread asks first. */
static const Decoded *decoding_of(Opcode opcode)
{
    static Decoded *decodings[OPCODE_LIMIT + 1];
    if (g_once_init_enter(&decodings[opcode])) {
        Decoded *decoded = g_new(Decoded, 1);
        decode_any(decoded, opcode);
        g_once_init_leave(&decodings[opcode], decoded);
    }
    return decodings[opcode];
}

Support opcode_support(Opcode opcode)
{
    return decoding_of(opcode)->support;
}

void compile_refuse(Compiler *compiler, const char *why)
{
    compiler->problem = compiler->problem ? compiler->problem : why;
}

Step *compile_step(Compiler *compiler, StepRun *run, Ref out, const Ref *in, unsigned count)
{
    Program *program = compiler->program;
    Step step = {.run = run,
                 .mi = compiler->mi,
                 .out = out,
                 .in = count ? arena_copy(&program->arena, in, count * sizeof *in) : NULL,
                 .count = count,
                 .whole_wave = compiler->whole_wave};
    g_array_append_val(program->steps, step);
    return &g_array_index(program->steps, Step, program->steps->len - 1);
}

uint64_t compile_tag(Compiler *compiler, Span family)
{
    uint64_t tag = scramble_text(family);
    compiler->program->modelled |= lane_bit(tag % 64) | lane_bit(tag >> 8 & 63);
    return tag;
}

Ref compile_adapt(Compiler *compiler, const Operand *operand, Ref ref)
{
    FOR_HOOKS (part, adapt)
        ref = part->adapt(compiler, operand, ref);
    return ref;
}

const Decoded *compile_decoding(G_GNUC_UNUSED Compiler *compiler, Opcode opcode)
{
    return decoding_of(opcode);
}

static bool lacks_operands(const Function *fn, const Instr *mi)
{
    bool may_have_more =
        instr_is(mi, IS_RETURN | IS_CALL | IS_BRANCH | IS_GENERIC) || instr_is_copy(mi);
    return may_have_more ? mi->count < opcode_operand_count(mi->opcode)
                         : !instr_is_understood(mi) && !legacy_operands_fit(fn, mi);
}

static void begin_instr(FunctionCompiler *outer, Instr *mi)
{
    Compiler *compiler = &outer->compiler;
    Opcode opcode = legacy_opcode(compiler->fn, mi);
    outer->mi = compiler->mi = mi;
    if (opcode != mi->opcode) {
        outer->renamed = *mi;
        outer->renamed.opcode = opcode;
        mi = compiler->mi = &outer->renamed;
    }
    compiler->decoded = compile_decoding(compiler, opcode);
    compiler->problem = NULL;
    compiler->whole_wave = shader_runs_whole_wave(compiler, mi);
    compiler->temporaries[0] = compiler->temporaries[1] = 0;
    outer->first_step = compiler->program->steps->len;
    if (!compiler->decoded->compile)
        compile_refuse(compiler, "is not supported");
    else if (lacks_operands(compiler->fn, mi) && !compiler->decoded->counts_operands &&
             compiler->decoded->compile != compile_nothing)
        compile_refuse(compiler, "has the wrong number of operands");
}

/* Ends a run of steps for one instruction. `begins` makes it a place where the debugger stops. */
static void end_instr(FunctionCompiler *outer, bool begins)
{
    Compiler *compiler = &outer->compiler;
    Program *program = compiler->program;
    compiler->mi = outer->mi;
    for (size_t i = outer->first_step; i < program->steps->len; i++)
        g_array_index(program->steps, Step, i).mi = outer->mi;
    if (compiler->problem) {
        g_autofree char *why =
            g_strdup_printf("%s %s", opcode_name(compiler->mi->opcode), compiler->problem);
        const char *kept = arena_string(&program->arena, span_of(why));
        g_array_set_size(program->steps, outer->first_step);
        compile_step(compiler, run_unsupported, (Ref){0}, NULL, 0)->words = kept;
        program->why_unsupported = program->unsupported ? program->why_unsupported : kept;
        program->unsupported = program->unsupported ? program->unsupported : compiler->mi;
    }
    if (begins && program->steps->len == outer->first_step)
        compile_step(compiler, run_nothing, (Ref){0}, NULL, 0);
    if (begins)
        g_array_index(program->steps, Step, outer->first_step).begins = true;
}

static void prepare_phi(FunctionCompiler *outer, Instr *phi)
{
    Compiler *compiler = &outer->compiler;
    compiler->mi = phi;
    Ref result = compile_operand(compiler, 0);
    if (result.kind != REF_SCALAR && result.kind != REF_VECTOR)
        return;
    Ref incoming = result;
    incoming.slot = compile_new_slots(compiler, result.kind, result.dwords, phi->id).slot;
    outer->incoming[phi->id] = incoming;
    for (int i = 1; i + 1 < phi->count; i += 2) {
        if (phi->operands[i + 1].kind != OPERAND_BLOCK)
            continue;
        PhiInput *input = ARENA_NEW(&outer->arena, PhiInput, 1);
        PhiInput **list = &outer->phi_inputs[phi->operands[i + 1].block->id];
        *input = (PhiInput){phi, &phi->operands[i], incoming, *list};
        *list = input;
    }
}

/* With a `definer`, only the values that it has just made. */
static void copy_phi_inputs(FunctionCompiler *outer, const Block *block, const Instr *definer)
{
    for (const PhiInput *input = outer->phi_inputs[block->id]; input; input = input->next) {
        if (definer && !(operand_is_reg(input->source) && definer->count &&
                         operand_same(input->source, &definer->operands[0])))
            continue;
        begin_instr(outer, input->phi);
        compile_copy(&outer->compiler, input->incoming,
                     compile_ref(&outer->compiler, input->source));
        end_instr(outer, false);
    }
}

static void take_phis(FunctionCompiler *outer, const Block *block, RefKind kind)
{
    for (Instr *phi = block->first; phi && (instr_is_phi(phi) || instr_is_debug(phi));
         phi = phi->next)
        if (instr_is_phi(phi) && outer->incoming[phi->id].kind == kind) {
            begin_instr(outer, phi);
            compile_copy(&outer->compiler, compile_operand(&outer->compiler, 0),
                         outer->incoming[phi->id]);
            end_instr(outer, true);
        }
}

static bool is_written_earlier(const Instr *mi, const Operand *mask, const Function *fn)
{
    if (!operand_is_virtual(mask)) {
        enum { FARTHEST = 64 };
        unsigned distance = 0;
        for (const Instr *earlier = mi->prev; earlier; earlier = earlier->prev)
            if (distance++ == FARTHEST ||
                (operand_is_reg(mask) && instr_writes(earlier, mask->reg)))
                return true;
        return false;
    }
    FOR_DEFS (def, fn, mask->reg)
        if (def->instr->block == mi->block && !instr_is_phi(def->instr) &&
            instr_precedes(def->instr, mi))
            return true;
    return false;
}

static void hoist_restores(FunctionCompiler *outer, const Block *block)
{
    FOR_INSTRS (mi, block) {
        int mask = mi->opcode == OP_SI_ELSE;
        if ((mi->opcode != OP_SI_END_CF && !mask) || mi->count <= mask ||
            is_written_earlier(mi, &mi->operands[mask], outer->compiler.fn))
            continue;
        bitset_add(outer->hoisted, mi->id);
        begin_instr(outer, mi);
        compile_restore_exec(&outer->compiler, outer->saved_exec);
        end_instr(outer, !mask);
    }
}

/* After allocation a tuple may be copied or stored while some of it holds no value. Nothing says so
 * but the kill flags and live-in lists, and a later pass may leave anything there. */
static void forget_stale_parts(Compiler *compiler, Instr *mi)
{
    if (mi->flags & INSTR_BUNDLED || !(instr_is_copy(mi) || instr_is(mi, IS_STORES | IS_RETURN)))
        return;
    FOR_OPERANDS (op, mi) {
        if (!operand_reads(op) || !operand_is_physical(op) || phys_dwords(op->reg) < 2 ||
            reg_overlaps(op->reg, REG_EXEC) || op->reg == REG_FLAT_SCR)
            continue;
        PartMask held = live_declared_parts(compiler->fn, op->reg, point_before(mi));
        for (unsigned dword = 0; held && dword < phys_dwords(op->reg); dword++)
            if (!(held >> 2 * dword & 3))
                compile_step(compiler, run_forget, ref_dwords(compile_physical(op->reg), dword, 1),
                             NULL, 0);
    }
}

static void compile_instr(FunctionCompiler *outer, Instr *mi)
{
    Compiler *compiler = &outer->compiler;
    bool hoisted = bitset_has(outer->hoisted, mi->id);
    bool masks = mi->opcode == OP_SI_IF || mi->opcode == OP_SI_ELSE || mi->opcode == OP_SI_LOOP;
    if (instr_is_phi(mi) || instr_is_debug(mi) || (hoisted && !masks))
        return;
    begin_instr(outer, mi);
    FOR_HOOKS (part, before)
        part->before(compiler);
    if (outer->tracks_liveness)
        forget_stale_parts(compiler, mi);
    if (!hoisted && (mi->opcode == OP_SI_END_CF || mi->opcode == OP_SI_ELSE))
        compile_restore_exec(compiler, outer->saved_exec);
    if (masks) {
        compile_masking(compiler, outer->saved_exec);
        end_instr(outer, true);
        copy_phi_inputs(outer, mi->block, mi);
        begin_instr(outer, mi);
    }
    bool is_done = compiler->problem;
    FOR_HOOKS (part, compile)
        is_done = is_done || part->compile(compiler);
    if (!is_done)
        compiler->decoded->compile(compiler);
    FOR_HOOKS (part, after)
        part->after(compiler);
    end_instr(outer, !masks);
    if (!masks && instr_is(mi, IS_TERMINATOR) && !instr_is(mi, IS_BRANCH))
        copy_phi_inputs(outer, mi->block, mi);
}

static void count_code_bytes(Compiler *compiler, const Instr *mi)
{
    bool has_literal = false;
    FOR_OPERANDS (op, mi)
        has_literal |= op->kind == OPERAND_SYMBOL;
    compiler->bytes_past_pc =
        MIN(compiler->bytes_past_pc + DWORD_BYTES * (1 + has_literal), UINT16_MAX);
    if (mi->opcode == OP_S_GETPC_B64 || mi->opcode == OP_S_GETPC_B64_pseudo)
        compiler->bytes_past_pc = 0;
}

/* Only once that pseudo is lowered does a shader return by running off its last block. */
static bool returns_to_epilog(const Function *fn)
{
    FOR_BLOCKS (block, fn)
        if (block->last && block->last->opcode == OP_SI_RETURN_TO_EPILOG)
            return true;
    return false;
}

static void close_block(Compiler *compiler, const Block *block)
{
    compiler->mi = block->last;
    compiler->whole_wave = false;
    if (block->next && !(block->head->lists_successors && !block->head->successor_count))
        return;
    bool is_dead_end = block->next || returns_to_epilog(compiler->fn);
    if (span_length(compiler->fn->ir_definition) && block->head->label[0] && is_dead_end)
        compile_step(compiler, run_unreachable, (Ref){0}, NULL, 0);
    if (is_dead_end || !compile_fall_into_epilog(compiler))
        compile_step(compiler, run_end, (Ref){0}, NULL, 0)->words = "the end";
}

static void compile_block(FunctionCompiler *outer, const Block *block)
{
    Compiler *compiler = &outer->compiler;
    uint32_t index = compiler->block_indices[block->id];
    g_array_index(compiler->program->blocks, uint32_t, index) = compiler->program->steps->len;
    compiler->mi = NULL;
    compile_step(compiler, run_block, (Ref){0}, NULL, 0)->block = index;
    take_phis(outer, block, REF_SCALAR);
    hoist_restores(outer, block);
    FOR_HOOKS (part, open_block)
        part->open_block(compiler, block);
    take_phis(outer, block, REF_VECTOR);
    const Instr *terminator = block_first_terminator(block);
    FOR_INSTRS (mi, block) {
        if (mi == terminator)
            copy_phi_inputs(outer, block, NULL);
        compile_instr(outer, mi);
        count_code_bytes(compiler, mi);
    }
    if (!terminator)
        copy_phi_inputs(outer, block, NULL);
    close_block(compiler, block);
}

/* Returns whether there are calls whose stack adjustments are yet to be lowered. */
static bool survey(FunctionCompiler *outer)
{
    Compiler *compiler = &outer->compiler;
    bool adjusts_stack = false;
    unsigned count = 0;
    FOR_BLOCKS (block, compiler->fn) {
        compiler->block_indices[block->id] = count++;
        FOR_INSTRS (mi, block) {
            if (instr_is_phi(mi))
                prepare_phi(outer, mi);
            adjusts_stack |= mi->opcode == OP_ADJCALLSTACKUP;
        }
    }
    g_array_set_size(compiler->program->blocks, count);
    return adjusts_stack;
}

static void leave_room_for_frame(Compiler *compiler)
{
    compiler->mi = NULL;
    compiler->program->has_frame = false;
    compiler->program->adjusts_stack = true;
    compile_step(compiler, run_leave_room, (Ref){0}, NULL, 0);
}

static Program *program_new(Function *fn, Library *library)
{
    bool flat_scratch = gpu_has(&fn->gpu, FEATURE_ARCHITECTED_FLAT_SCRATCH) ||
                        gpu_has(&fn->gpu, FEATURE_ENABLE_FLAT_SCRATCH);
    Program *program = g_new(Program, 1);
    *program = (Program){
        .fn = fn,
        .library = library,
        .wave_size = fn->gpu.wave_size,
        .steps = g_array_sized_new(false, false, sizeof(Step), fn->size + fn->size / 4),
        .blocks = g_array_new(false, true, sizeof(uint32_t)),
        .objects = g_array_new(false, false, sizeof(StackObject)),
        .vregs = g_new0(VirtualSlots, vreg_count(fn)),
        .vreg_count = vreg_count(fn),
        .constants = g_array_new(false, false, sizeof(int64_t)),
        .sentinels = g_array_new(false, false, sizeof(uint32_t)),
        .stack_shift = flat_scratch ? 0 : lanes_first(fn->gpu.wave_size),
    };
    for (unsigned vector = 0; vector < 2; vector++) {
        unsigned count = (vector ? PHYSICAL_VECTORS : PHYSICAL_SCALARS) + TEMPORARY_SLOTS;
        GArray *names = program->names[vector] =
            g_array_set_size(g_array_new(false, false, sizeof(uint32_t)), count);
        for (uint32_t slot = 0; slot < count; slot++)
            g_array_index(names, uint32_t, slot) = slot;
    }
    return program;
}

Program *program_compile(Function *fn, Library *library)
{
    FunctionCompiler outer = {
        .compiler = {.program = program_new(fn, library),
                     .fn = fn,
                     .meanings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     .objects = g_hash_table_new(NULL, NULL),
                     .scratch_descriptor = header_info_reg(fn, "scratchRSrcReg")}};
    Compiler *compiler = &outer.compiler;
    compiler->bytes_past_pc = UINT16_MAX;
    compiler->block_indices = ARENA_NEW(&outer.arena, uint32_t, block_count(fn));
    outer.phi_inputs = ARENA_NEW(&outer.arena, PhiInput *, block_count(fn));
    outer.incoming = ARENA_NEW(&outer.arena, Ref, instr_count(fn));
    outer.hoisted = ARENA_NEW(&outer.arena, uint64_t, BITSET_WORDS(instr_count(fn)));
    outer.saved_exec = compile_new_slots(compiler, REF_SCALAR, compile_exec(compiler).dwords, 0);
    outer.tracks_liveness = header_flag(fn, "tracksRegLiveness", false);
    compile_read_frame(compiler);
    compiler->program->keeps_fences =
        !compiler->program->has_frame || !stage_may_have_lowered_fences(fn);
    FOR_HOOKS (part, begin)
        part->begin(compiler);
    if (survey(&outer))
        leave_room_for_frame(compiler);
    FOR_BLOCKS (block, fn)
        compile_block(&outer, block);
    if (!fn->first)
        compile_step(compiler, run_end, (Ref){0}, NULL, 0)->words = "the end";
    FOR_HOOKS (part, end)
        part->end(compiler);
    g_hash_table_unref(compiler->meanings);
    g_hash_table_unref(compiler->objects);
    arena_free(&outer.arena);
    return compiler->program;
}

void program_free(Program *program)
{
    GArray *arrays[] = {program->steps,    program->blocks,    program->objects,  program->names[0],
                        program->names[1], program->constants, program->sentinels};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_free(program->vregs);
    arena_free(&program->arena);
    g_free(program);
}
