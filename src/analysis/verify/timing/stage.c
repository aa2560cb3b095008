/* The states of a compile know which passes have run. A lone .mir file does not say, so its code
 * is the evidence. Pseudos that llc lowers earlier show that it is before a pass. Otherwise it is
 * weighed: code that is past a pass has most of what the pass inserts, and code that is before it
 * lacks most. A function that has no wait and needs just one could be either, so the other
 * functions of its file decide, and failing them it is taken to be past. */
#include "analysis/verify/timing/stage.h"

#include "analysis/verify/timing/timing.h"
#include "function/frame.h"
#include "function/version.h"
#include "ir/cache.h"
#include "ir/module.h"
#include "target/counters.h"
#include "text/header.h"
#include "text/read.h"

/* What the code says. */

typedef struct StageSigns {
    bool is_unfinished; /* registers, frames or fences have yet to be lowered */
    bool is_before[TIMING_CHECKS];
    bool is_past_waits;
    bool has_loads;
    unsigned inserted[TIMING_CHECKS];
    unsigned soft_waits;
} StageSigns;

static bool is_unfinished(const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_virtual(op) || (op->kind == OPERAND_FRAME && !instr_is_debug(mi)))
            return true;
    return instr_is_copy(mi) || instr_is(mi, IS_SPILL | IS_GENERIC) ||
           mi->opcode == OP_ATOMIC_FENCE || mi->opcode == OP_ADJCALLSTACKUP ||
           opcode_has(mi->opcode, TRAIT_EXPANDED_POST_RA);
}

/* The scheduler's bundles of accesses are taken apart before waits go between them. */
static bool is_access_bundle(const Instr *mi)
{
    const OpcodeFlags access = IS_SMEM | IS_DS | IS_FLAT | IS_MUBUF | IS_MTBUF | IS_IMAGE;
    return mi->opcode == OP_BUNDLE && mi->next && mi->next->next && instr_is(mi->next, access) &&
           instr_is(mi->next->next, access);
}

static void read_sign(Function *fn, StageSigns *signs, const Instr *mi)
{
    Opcode opcode = mi->opcode;
    Waits waits;
    if (opcode_has(opcode, TRAIT_SOFT_WAIT))
        signs->soft_waits++;
    else if (opcode_has(opcode, TRAIT_WAIT) &&
             waits_decode(&fn->gpu, opcode, mi->operands, mi->count, &waits))
        signs->inserted[CHECK_WAITS]++;
    signs->inserted[CHECK_WAIT_STATES] += (opcode == OP_S_NOP && mi->count == 1) ||
                                          opcode == OP_S_WAITCNT_DEPCTR ||
                                          opcode_has(opcode, TRAIT_VECTOR_NOP);
    signs->has_loads |= instr_is(mi, IS_LOADS) && opcode_def_count(opcode);
    signs->is_before[CHECK_WAITS] |= signs->soft_waits || is_access_bundle(mi);
    signs->is_before[CHECK_WAIT_STATES] |=
        opcode == OP_SI_RETURN || opcode == OP_SI_EARLY_TERMINATE_SCC0;
    /* Until LLVM 15, and in code written by hand, a return has its final form from the start. */
    signs->is_past_waits |=
        opcode == OP_S_DELAY_ALU || opcode == OP_S_CLAUSE ||
        (opcode == OP_S_SETPC_B64_return && header_flag(fn, "tracksDebugUserValues", false) &&
         version_of(fn) >= 15);
}

static StageSigns read_signs(Function *fn)
{
    StageSigns signs = {.is_unfinished =
                            frame_of(fn)->is_described && !frame_of(fn)->knows_call_frames};
    for (const Instr *mi = function_first_instr(fn); mi && !signs.is_unfinished;
         mi = instr_after(mi)) {
        signs.is_unfinished = is_unfinished(mi);
        read_sign(fn, &signs, mi);
    }
    /* A function that returns to a caller has at least the wait at its entry. */
    signs.is_before[CHECK_WAITS] |=
        signs.is_unfinished || (signs.is_before[CHECK_WAIT_STATES] && !signs.inserted[CHECK_WAITS]);
    signs.is_before[CHECK_WAIT_STATES] |= signs.is_before[CHECK_WAITS];
    return signs;
}

bool stage_has_fence_waits(Function *fn)
{
    StageSigns signs = read_signs(fn);
    return !signs.is_unfinished && signs.soft_waits + signs.inserted[CHECK_WAITS];
}

/* A test that runs a pass holds that pass's input, which lacks whatever the test is not about. */
static bool is_input_of_pass(const Module *module)
{
    Span line = read_run_line(module);
    return span_length(line) && !span_find(line, "=none") && !span_find(line, " none") &&
           (span_find(line, "-run-pass") || span_find(line, "-passes") ||
            span_find(line, "-start-"));
}

/* The first few other functions that show anything speak for the file. */
static Pastness ask_other_functions(Function *fn)
{
    enum { MOST_ASKED = 16 };
    const GPtrArray *functions = fn->module ? fn->module->functions : NULL;
    for (unsigned i = 0; functions && i < MIN(functions->len, MOST_ASKED); i++) {
        if (functions->pdata[i] == fn)
            continue;
        StageSigns signs = read_signs(functions->pdata[i]);
        if (signs.is_before[CHECK_WAITS])
            return PROBABLY_BEFORE;
        if (signs.inserted[CHECK_WAITS] || signs.has_loads)
            return signs.inserted[CHECK_WAITS] ? SURELY_PAST : PROBABLY_BEFORE;
    }
    return PROBABLY_PAST;
}

static Pastness weigh(unsigned present, GArray *faults)
{
    unsigned missing = faults->len;
    g_array_unref(faults);
    return present > missing            ? SURELY_PAST
           : missing <= MAX(present, 1) ? PROBABLY_PAST
                                        : PROBABLY_BEFORE;
}

static Pastness weigh_waits(Function *fn, const StageSigns *signs)
{
    if (signs->is_past_waits)
        return SURELY_PAST;
    Pastness own = weigh(signs->inserted[CHECK_WAITS], find_missing_waits(fn, NULL));
    if (signs->inserted[CHECK_WAITS] || !signs->has_loads)
        return own;
    Pastness others = ask_other_functions(fn);
    return others == PROBABLY_PAST ? own : MIN(others, PROBABLY_PAST);
}

static CodeStage judge_code(Function *fn)
{
    CodeStage stage = {{SURELY_BEFORE, SURELY_BEFORE}};
    StageSigns signs = read_signs(fn);
    if (signs.is_before[CHECK_WAITS] || (fn->module && is_input_of_pass(fn->module)))
        return stage;
    Pastness waits = stage.of[CHECK_WAITS] = weigh_waits(fn, &signs);
    if (signs.is_before[CHECK_WAIT_STATES])
        return stage;
    GArray *faults = find_missing_wait_states(fn);
    bool needs_none = !faults->len;
    Pastness own = weigh(signs.inserted[CHECK_WAIT_STATES], faults);
    stage.of[CHECK_WAIT_STATES] = needs_none && waits == SURELY_PAST ? SURELY_PAST
                                  : waits == PROBABLY_BEFORE         ? PROBABLY_BEFORE
                                                                     : own;
    return stage;
}

/* What the history says. */

typedef struct KnownStage {
    const Revision *revision; /* a number is used again once its revision is abandoned */
    CodeStage stage;
} KnownStage;

static void *new_known_stages(G_GNUC_UNUSED Function *fn)
{
    return g_array_new(false, true, sizeof(KnownStage));
}

static KnownStage *known_stage(Function *fn, const Revision *revision)
{
    static const CacheKind kind = {new_known_stages, (GDestroyNotify)g_array_unref,
                                   cache_always_holds};
    GArray *known = cache_get(fn, &kind);
    if (known->len <= revision->number)
        g_array_set_size(known, revision->number + 1);
    return &g_array_index(known, KnownStage, revision->number);
}

/* From the pass that inserts waits to the end of llc's pipeline. */
static const char *const late_passes[] = {
    "si-insert-waitcnts",       "si-mode-register",        "si-insert-hard-clauses",
    "si-late-branch-lowering",  "si-pre-emit-peephole",    "post-RA-hazard-rec",
    "amdgpu-wait-sgpr-hazards", "amdgpu-insert-delay-alu", "branch-relaxation",
    "livedebugvalues",
};
static const unsigned inserting_pass[TIMING_CHECKS] = {[CHECK_WAITS] = 0, [CHECK_WAIT_STATES] = 5};

static bool made_by_llc(const Revision *revision, Span *pass)
{
    *pass = span_of(revision->pass ?: "");
    return span_take_prefix(pass, "llc:");
}

bool stage_is_compiled(const Function *fn)
{
    Span pass;
    return fn->history && made_by_llc(history_root(fn), &pass);
}

static CodeStage after_revision(CodeStage stage, const Revision *revision)
{
    Span pass;
    bool is_llc = made_by_llc(revision, &pass);
    for (TimingCheck check = 0; is_llc && check < TIMING_CHECKS; check++)
        if (span_starts(pass, late_passes[inserting_pass[check]]))
            stage.of[check] = SURELY_PAST;
    return stage;
}

static CodeStage stage_of_root(Function *fn)
{
    Revision *current = history_current(fn);
    if (vreg_count(fn) || stage_is_compiled(fn))
        return (CodeStage){{SURELY_BEFORE, SURELY_BEFORE}};
    if (!current->parent || history_has_pending(fn))
        return judge_code(fn);
    history_visit(fn, history_root(fn));
    CodeStage stage = judge_code(fn);
    history_visit(fn, current);
    return stage;
}

CodeStage stage_of(Function *fn)
{
    if (!fn->history)
        return judge_code(fn);
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    Revision *revision = history_current(fn);
    for (; revision && known_stage(fn, revision)->revision != revision; revision = revision->parent)
        g_ptr_array_add(unknown, revision);
    CodeStage stage = revision ? known_stage(fn, revision)->stage : stage_of_root(fn);
    for (unsigned i = unknown->len; i--;) {
        stage = after_revision(stage, unknown->pdata[i]);
        *known_stage(fn, unknown->pdata[i]) = (KnownStage){unknown->pdata[i], stage};
    }
    return stage;
}

void timing_note_pass(Function *fn, const char *pass)
{
    for (unsigned late = 0; late < G_N_ELEMENTS(late_passes); late++) {
        if (!g_str_equal(pass, late_passes[late]))
            continue;
        CodeStage stage = stage_of(fn);
        for (TimingCheck check = 0; check < TIMING_CHECKS; check++)
            if (late >= inserting_pass[check])
                stage.of[check] = SURELY_PAST;
        known_stage(fn, history_current(fn))->stage = stage;
    }
}
