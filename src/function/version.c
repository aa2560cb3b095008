/* A .mir file does not name its LLVM, but llc writes every key that it knows, and each release has
 * added some. So a missing key, or a spelling that was later dropped, bounds the version from
 * above. The answer is the lowest such bound. */
#include "function/version.h"

#include "ir/cache.h"
#include "text/header.h"
#include "text/producer.h"
#include "text/read/read.h"

#include <stdlib.h>

/* Text that llc has written ever since some version. */
typedef struct Landmark {
    const char *text;
    unsigned since;
} Landmark;

static const Landmark function_keys[] = {
    {"callsEHReturn", 15}, {"debugInstrRef", 16},   {"isOutlined", 17},
    {"hasFakeUses", 20},   {"hasEHContTarget", 21}, {0},
};
static const Landmark frame_keys[] = {
    {"functionContext:", 15}, {"isCalleeSavedInfoValid:", 19}, {0}};
static const Landmark info_keys[] = {
    {"gdsSize:", 15},
    {"sgprForEXECCopy:", 17},
    {"isChainFunction:", 18},
    {"hasInitWholeWave:", 20},
    {"scratchReservedForDynamicVGPRs:", 21},
    {"numKernargPreloadSGPRs:", 22},
    {0},
};
static const Landmark layout_parts[] = {
    {"-p7:", 17}, {"-p9:", 18}, {"-p8:128:128:128:48", 21}, {"-m:e", 22}, {0},
};

unsigned version_current(void)
{
    return strtoul(FACTS_LLVM_VERSION, NULL, 10);
}

/* One that is there outweighs an older one that is not, which someone has then deleted. */
static unsigned newest_allowed(const Landmark *landmarks, bool has(const void *, const char *),
                               const void *where)
{
    unsigned newest = UINT_MAX;
    for (const Landmark *landmark = landmarks; landmark->text; landmark++)
        newest = has(where, landmark->text) ? UINT_MAX : MIN(newest, landmark->since - 1);
    return newest;
}

static bool has_key(const void *fn, const char *key)
{
    return header_section(fn, key);
}

static bool has_text(const void *span, const char *text)
{
    return span_find(*(const Span *)span, text);
}

/* `sign` is a key that only llc troubles to write, and only when it writes them all. */
static unsigned bound_by_section(const Function *fn, const char *key, const char *sign,
                                 const Landmark *landmarks)
{
    const Section *section = header_section(fn, key);
    return section && span_find(section->text, sign)
               ? newest_allowed(landmarks, has_text, &section->text)
               : UINT_MAX;
}

/* llc keeps the layout of the IR that it is given, so this is asked only of -simplify-mir's. */
static unsigned bound_by_layout(const Module *module)
{
    enum { PREAMBLE_BYTES = 2000 };
    Span ir = {module->ir.start, module->ir.start + MIN(span_length(module->ir), PREAMBLE_BYTES)};
    Span rest = {span_length(ir) && span_find(ir, "; ModuleID") ? span_find(ir, "datalayout")
                                                                : NULL,
                 ir.end};
    if (!rest.start)
        return UINT_MAX;
    Span line = span_take_line(&rest);
    return newest_allowed(layout_parts, has_text, &line);
}

static unsigned bound_by_header(const Function *fn)
{
    /* LLVM's tests keep the keys of the llc that first wrote them, while their code is kept
     * current. */
    if (fn->module && read_run_line(fn->module).start)
        return UINT_MAX;
    unsigned newest =
        bound_by_section(fn, "machineFunctionInfo", "highBitsOf32BitAddress:", info_keys);
    if (header_section(fn, "exposesReturnsTwice") && header_section(fn, "tracksDebugUserValues")) {
        newest = MIN(newest, newest_allowed(function_keys, has_key, fn));
        return MIN(newest, bound_by_section(fn, "frameInfo", "hasOpaqueSPAdjustment:", frame_keys));
    }
    return newest == UINT_MAX && fn->module ? bound_by_layout(fn->module) : newest;
}

static unsigned bound_by_instr(const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (op->kind == OPERAND_REG_MASK && op->mask->name &&
            g_str_has_prefix(op->mask->name, "csr_amdgpu_highregs"))
            return 14;
    bool adds_own_size = mi->opcode == OP_SI_PC_ADD_REL_OFFSET && mi->count > 2 &&
                         mi->operands[1].kind == OPERAND_SYMBOL &&
                         mi->operands[2].kind == OPERAND_SYMBOL &&
                         mi->operands[2].symbol->number - mi->operands[1].symbol->number == 8;
    return adds_own_size ? 17 : UINT_MAX;
}

static void *infer(Function *fn)
{
    unsigned newest = MIN(version_current(), bound_by_header(fn));
    FOR_ALL_INSTRS (mi, fn)
        newest = MIN(newest, bound_by_instr(mi));
    return g_memdup2(&newest, sizeof newest);
}

unsigned version_of(const Function *fn)
{
    static const CacheKind kind = {infer, g_free, cache_always_holds};
    unsigned stated = producer_version(fn);
    return stated ? stated : *(unsigned *)cache_get((Function *)fn, &kind);
}

/* A pass is missing only from a log that lists those which do nothing, and gets as far as `later`.
 * That also runs at just the same levels of optimisation. */
unsigned version_of_pipeline(bool has_run(const void *log, const char *pass), const void *log)
{
    static const struct {
        Landmark pass;
        const char *later;
    } passes[] = {
        {{"gcn-create-vopd", 15}, "si-pre-emit-peephole"},
        {{"machine-latecleanup", 16}, "block-placement"},
        {{"si-lower-wwm-copies", 17}, "prologepilog"},
        {{"amdgpu-mark-last-scratch-load", 18}, "block-placement"},
        {{"init-undef", 19}, "block-placement"},
        {{"amdgpu-reserve-wwm-regs", 20}, "prologepilog"},
        {{"amdgpu-wait-sgpr-hazards", 21}, "branch-relaxation"},
        {{"amdgpu-lower-vgpr-encoding", 22}, "branch-relaxation"},
    };
    bool lists_all = has_run(log, "fixup-statepoint-caller-saved");
    unsigned newest = version_current();
    for (size_t i = 0; lists_all && i < G_N_ELEMENTS(passes); i++)
        if (has_run(log, passes[i].pass.text))
            newest = version_current();
        else if (has_run(log, passes[i].later))
            newest = MIN(newest, passes[i].pass.since - 1);
    return has_run(log, "simple-register-coalescing") ? MIN(newest, 16) : newest;
}
