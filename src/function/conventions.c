#include "function/conventions.h"

#include "ir/cache.h"
#include "target/dwords.h"
#include "text/header.h"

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

/* NULL for kernels and shaders, which have no caller. */
static const char *callee_saved_mask_name(Function *fn)
{
    Label convention = header_calling_convention(fn);
    bool has_agprs = gpu_has(&fn->gpu, FEATURE_GFX90A_INSTS);
    if (g_strcmp0(header_info(fn, "isEntryFunction"), "true") == 0)
        return NULL;
    if (g_str_has_prefix(convention.text, "amdgpu_gfx"))
        return has_agprs ? "csr_amdgpu_si_gfx_gfx90ainsts" : "csr_amdgpu_si_gfx";
    if (g_str_equal(convention.text, "amdgpu_cs_chain_preserve"))
        return "csr_amdgpu_cs_chainpreserve";
    if (g_str_has_prefix(convention.text, "amdgpu_"))
        return NULL;
    return has_agprs ? "csr_amdgpu_gfx90ainsts" : "csr_amdgpu";
}

static void find_callee_saved(uint64_t *saved, Function *fn)
{
    const json_t *valid = header_member(fn, "frameInfo", "isCalleeSavedInfoValid");
    if (g_strcmp0(json_string_value(valid), "true") != 0)
        return;
    const char *name = callee_saved_mask_name(fn);
    const RegMask *mask = name ? regmask_find(span_of(name)) : NULL;
    if (mask)
        memcpy(saved, mask->preserved, sizeof mask->preserved);
}

static void *make_conventions(Function *fn)
{
    Conventions *conventions = g_new0(Conventions, 1);
    conventions->lists_live_ins = header_flag(fn, "tracksRegLiveness", false);
    find_reserved(conventions->reserved, fn);
    add_listed(conventions->whole_wave, fn, "wwmReservedRegs");
    add_listed(conventions->spill_lanes, fn, "spillPhysVGPRs");
    find_callee_saved(conventions->callee_saved, fn);
    return conventions;
}

static bool observe_header(G_GNUC_UNUSED void *value, const Event *event)
{
    return event->kind != EVENT_HEADER;
}

const Conventions *conventions_of(Function *fn)
{
    static const CacheKind kind = {make_conventions, g_free, observe_header};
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
