/* The states of a compile know which passes have run. A lone .mir file does not say, so its code
 * is the evidence. Pseudos that llc lowers earlier show that it is before a pass. Otherwise it is
 * weighed: code that is past a pass has most of what the pass inserts, and code that is before it
 * lacks most. Where that is not plain, the other functions of its file decide. Failing them, one
 * that has none and needs just one could be either, and is taken to be past. */
#include "analysis/verify/timing/stage.h"

#include "analysis/verify/timing/timing.h"
#include "function/frame.h"
#include "ir/cache.h"
#include "ir/module.h"
#include "target/counters.h"
#include "text/header.h"
#include "text/read/read.h"

/* What the code says. */

typedef struct StageSigns {
    bool is_unfinished; /* registers, frames or fences have yet to be lowered */
    bool is_before;     /* both passes */
    bool is_past_waits;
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
    signs->is_before |= signs->soft_waits || is_access_bundle(mi);
    signs->is_past_waits |= opcode == OP_S_DELAY_ALU || opcode == OP_S_CLAUSE;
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
    signs.is_before |= signs.is_unfinished;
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

bool stage_is_written_by_llc(const Function *fn)
{
    return header_section(fn, "tracksDebugUserValues");
}

static unsigned count_missing(Function *fn, TimingCheck check)
{
    g_autoptr(GArray) findings = find_missing(fn, check);
    unsigned count = 0;
    for (unsigned i = 0; i < findings->len; i++)
        count += !g_array_index(findings, TimingFinding, i).fault.is_unsure;
    return count;
}

/* The first of a few small ones that shows anything speaks for the file. */
static Pastness ask_other_functions(Function *fn, TimingCheck check, Pastness fallback)
{
    enum { MOST_ASKED = 16, MOST_INSTRS = 2000 };
    const GPtrArray *functions = fn->module ? fn->module->functions : NULL;
    for (unsigned i = 0; functions && i < MIN(functions->len, MOST_ASKED); i++) {
        Function *other = functions->pdata[i];
        if (other == fn || other->size > MOST_INSTRS)
            continue;
        StageSigns signs = read_signs(other);
        if (signs.is_before)
            return PROBABLY_BEFORE;
        unsigned missing = count_missing(other, check);
        if (missing || signs.inserted[check])
            return signs.inserted[check] > missing ? PROBABLY_PAST : PROBABLY_BEFORE;
    }
    return fallback;
}

static Pastness weigh(Function *fn, TimingCheck check, unsigned present, unsigned missing)
{
    if (present > missing)
        return SURELY_PAST;
    Pastness guess = missing <= MAX(present, 1) ? PROBABLY_PAST : PROBABLY_BEFORE;
    return missing ? ask_other_functions(fn, check, guess) : guess;
}

static Pastness weigh_waits(Function *fn, const StageSigns *signs)
{
    unsigned present = signs->inserted[CHECK_WAITS];
    if (signs->is_past_waits)
        return SURELY_PAST;
    /* Nobody who writes a callable function by hand troubles with the wait at its entry. */
    if (!present && timing_has_caller(fn) && !stage_is_written_by_llc(fn))
        return PROBABLY_BEFORE;
    return weigh(fn, CHECK_WAITS, present, count_missing(fn, CHECK_WAITS));
}

static CodeStage judge_code(Function *fn)
{
    StageSigns signs = read_signs(fn);
    if (signs.is_before || (fn->module && is_input_of_pass(fn->module)))
        return (CodeStage){{SURELY_BEFORE, SURELY_BEFORE}};
    Pastness waits = weigh_waits(fn, &signs);
    if (waits == PROBABLY_BEFORE)
        return (CodeStage){{waits, waits}};
    unsigned missing = count_missing(fn, CHECK_WAIT_STATES);
    Pastness own = weigh(fn, CHECK_WAIT_STATES, signs.inserted[CHECK_WAIT_STATES], missing);
    return (CodeStage){{waits, missing ? own : MAX(own, waits)}};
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

const char *stage_inserting_pass(TimingCheck check)
{
    return late_passes[inserting_pass[check]];
}

static bool made_by_llc(const Revision *revision, Span *pass)
{
    *pass = span_of(revision->pass ?: "");
    return span_take_prefix(pass, "llc:");
}

/* A fence of a narrow scope leaves no wait behind, and then only the history can tell. */
bool stage_may_have_lowered_fences(Function *fn)
{
    Span pass;
    for (const Revision *each = fn->history ? history_current(fn) : NULL; each; each = each->parent)
        if (made_by_llc(each, &pass) && span_starts(pass, "si-memory-legalizer"))
            return true;
    for (const Instr *mi = function_first_instr(fn); mi; mi = instr_after(mi))
        if (opcode_has(mi->opcode, TRAIT_WAIT) || opcode_has(mi->opcode, TRAIT_INVALIDATES))
            return true;
    return false;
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
        if (span_starts(pass, stage_inserting_pass(check)))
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
