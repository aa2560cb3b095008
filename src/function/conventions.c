#include "function/conventions.h"

#include "function/frame.h"
#include "function/version.h"
#include "ir/cache.h"
#include "llvmir/attributes.h"
#include "target/dwords.h"
#include "text/header.h"

enum { STACK_POINTER = 32 };

static void add_register(uint64_t *set, Reg reg)
{
    if (reg_is_physical(reg))
        FOR_DWORDS (dword, reg)
            bitset_add(set, dword);
}

static void add_listed(uint64_t *set, Function *fn, const char *key)
{
    const json_t *list = header_member(fn, "machineFunctionInfo", key);
    for (size_t i = 0; i < json_array_size(list); i++)
        add_register(set, header_reg(json_array_get(list, i)));
}

static void find_reserved(uint64_t *reserved, Function *fn)
{
    static const char *const keys[] = {"scratchRSrcReg",    "frameOffsetReg",
                                       "stackPtrOffsetReg", "sgprForEXECCopy",
                                       "vgprForAGPRCopy",   "longBranchReservedReg"};
    for (unsigned dword = fn->gpu.addressable_sgprs; dword < DWORD_VGPR0; dword++)
        bitset_add(reserved, dword);
    bitset_remove(reserved, phys_first_dword(REG_SCC));
    bitset_remove(reserved, phys_first_dword(REG_VCC_LO));
    bitset_remove(reserved, phys_first_dword(REG_VCC_HI));
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        add_register(reserved, header_info_reg(fn, keys[i]));
    add_listed(reserved, fn, "wwmReservedRegs");
}

/* Before LLVM 21 every SGPR from the stack pointer on is callee-saved, not every other eight.
 * Before LLVM 15 the return address is not. */
static void apply_version(const Function *fn, RegMask *mask)
{
    enum { FIRST_STRIPED = 21, END_SGPR = 106 };
    if (version_of(fn) < FIRST_STRIPED && bitset_has(mask->preserved, DWORD_SGPR0 + STACK_POINTER))
        for (unsigned sgpr = STACK_POINTER; sgpr < END_SGPR; sgpr++)
            bitset_add(mask->preserved, DWORD_SGPR0 + sgpr);
    for (unsigned sgpr = STACK_POINTER - 2; version_of(fn) < 15 && sgpr < STACK_POINTER; sgpr++)
        bitset_remove(mask->preserved, DWORD_SGPR0 + sgpr);
}

RegMask conventions_call_mask(const Function *fn, const RegMask *written)
{
    RegMask mask = *written;
    if (mask.name || span_starts(mask.text, "csr_"))
        apply_version(fn, &mask);
    return mask;
}

/* NULL for kernels and shaders, which have no caller. */
static const char *callee_saved_mask_name(Function *fn)
{
    bool has_agprs = gpu_has(&fn->gpu, FEATURE_GFX90A_INSTS);
    if (g_strcmp0(header_info(fn, "isEntryFunction"), "true") == 0)
        return NULL;
    switch (ir_calling_convention(ir_function_of(fn))) {
    case CC_C: return has_agprs ? "csr_amdgpu_gfx90ainsts" : "csr_amdgpu";
    case CC_GFX:
    case CC_GFX_WHOLE_WAVE:
        return has_agprs ? "csr_amdgpu_si_gfx_gfx90ainsts" : "csr_amdgpu_si_gfx";
    case CC_CS_CHAIN_PRESERVE: return "csr_amdgpu_cs_chainpreserve";
    default: return NULL;
    }
}

static bool find_callee_saved(Function *fn, RegMask *saved)
{
    const char *name = callee_saved_mask_name(fn);
    if (!name)
        return false;
    *saved = conventions_call_mask(fn, regmask_find(span_of(name)));
    /* The graphics masks leave out the stack pointer only because it is reserved. */
    if (!calling_conv_is_shader(ir_calling_convention(ir_function_of(fn))))
        bitset_add(saved->preserved, DWORD_SGPR0 + STACK_POINTER);
    return true;
}

/* Where the header does not say, the code may. SI_RETURN is expanded after the prologue is made. */
static bool has_prologue(Function *fn)
{
    const FrameInfo *frame = frame_of(fn);
    bool is_denied =
        !frame->knows_callee_saves && header_member(fn, "frameInfo", "isCalleeSavedInfoValid");
    bool has_evidence = frame->knows_call_frames || frame->stack_size;
    bool returns_late = version_of(fn) > 14;
    FOR_ALL_INSTRS (mi, fn) {
        if (instr_is_debug(mi))
            continue;
        FOR_OPERANDS (op, mi)
            if (op->kind == OPERAND_FRAME || operand_is_virtual(op))
                return false;
        if (mi->opcode == OP_ADJCALLSTACKUP)
            return false;
        has_evidence |= mi->opcode == OP_S_SETPC_B64_return && returns_late;
    }
    return has_evidence && !is_denied;
}

const RegMask *conventions_owed(Function *fn)
{
    const Conventions *conventions = conventions_of(fn);
    if (!conventions->has_caller || !has_prologue(fn))
        return NULL;
    /* With interprocedural register allocation, LLVM lets a local function that does not recurse
     * overwrite what it likes, and tells its callers. */
    IrFunction function = ir_function_of(fn);
    if (ir_has_local_linkage(function) && ir_has_keyword(function, "norecurse"))
        return regmask_find(span_of("csr_amdgpu_noregs"));
    return &conventions->by_convention;
}

bool conventions_is_special_input(unsigned dword)
{
    return dword - (DWORD_SGPR0 + 4) < 12 || dword == DWORD_VGPR0 + 31;
}

static void *make_conventions(Function *fn)
{
    Conventions *conventions = g_new0(Conventions, 1);
    conventions->lists_live_ins = header_flag(fn, "tracksRegLiveness", false);
    find_reserved(conventions->reserved, fn);
    add_listed(conventions->whole_wave, fn, "wwmReservedRegs");
    add_listed(conventions->spill_lanes, fn, "spillPhysVGPRs");
    conventions->has_caller = find_callee_saved(fn, &conventions->by_convention);
    if (frame_of(fn)->knows_callee_saves)
        memcpy(conventions->callee_saved, conventions->by_convention.preserved,
               sizeof conventions->callee_saved);
    return conventions;
}

const Conventions *conventions_of(Function *fn)
{
    static const CacheKind kind = {make_conventions, g_free, cache_holds_until_header};
    return cache_get(fn, &kind);
}

bool conventions_equal(const Conventions *a, const Conventions *b)
{
    return a->lists_live_ins == b->lists_live_ins &&
           memcmp(a->reserved, b->reserved, sizeof a->reserved) == 0 &&
           memcmp(a->callee_saved, b->callee_saved, sizeof a->callee_saved) == 0;
}

bool conventions_include(const uint64_t *set, Reg physical)
{
    FOR_DWORDS (dword, physical)
        if (bitset_has(set, dword))
            return true;
    return false;
}
