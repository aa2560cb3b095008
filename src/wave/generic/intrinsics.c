/* The llvm.amdgcn intrinsics. Most are one machine instruction, and need only a row that says which
 * operand each argument is. */
#include "wave/generic/generic.h"

#include "function/occupancy.h"
#include "llvmir/attributes.h"

#include <math.h>

typedef struct Intrinsic {
    const char *names; /* words; a last * stands for any ending */
    /* In it, * is the intrinsic's name in capitals, @ the float type of the first argument, # the
     * result's size and % the wave's. */
    const char *opcode;
    /* For each argument: an operand's name or index, "m0", or "-" if it goes nowhere. Without this
     * the arguments are src0, src1 and src2. */
    const char *operands;
    CompileGeneric *compile; /* in place of the opcode */
    int detail;
} Intrinsic;

/* How a row with an opcode is used. */
enum {
    FLOAT_RESULT = 1 << 0,
    ESTIMATES = 1 << 1 | FLOAT_RESULT,
    BY_DWORD = 1 << 2, /* on a value of any size */
};

static void nothing(G_GNUC_UNUSED Generic *g, G_GNUC_UNUSED const Typed *v)
{
}

static void unreachable(Generic *g, G_GNUC_UNUSED const Typed *v)
{
    compile_unreachable(g->compiler);
}

static void undefined(Generic *g, const Typed *v)
{
    build_undefined(g, v[0]);
}

static void copy(Generic *g, const Typed *v)
{
    generic_apply(g, generic_row(OP_G_FREEZE), (Typed[]){v[0], v[2]}, 2);
}

static void median(Generic *g, const Typed *v)
{
    generic_apply(g, generic_row(OP_G_AMDGPU_FMED3), (Typed[]){v[0], v[2], v[3], v[4]}, 4);
}

static void wave_size(Generic *g, const Typed *v)
{
    build_move(g, v[0], typed_constant(32, g->compiler->program->wave_size));
}

/* Later passes may add to LDS, so the size that this version knows is only a lower bound. */
static void static_lds_size(Generic *g, const Typed *v)
{
    build_move(g, v[0], typed_constant(32, occupancy_limits(g->fn)->lds));
    size_t opening = build_only(g, FOR_RERUNS);
    build_undefined(g, v[0]);
    build_only_end(g, opening);
}

static void ballot_of(Generic *g, Typed result, Typed condition)
{
    build_move(g, result, typed_of(build_mask(g, condition), g->compiler->program->wave_size));
}

static void ballot(Generic *g, const Typed *v)
{
    ballot_of(g, v[0], v[2]);
}

static void inverse_ballot(Generic *g, const Typed *v)
{
    Typed mask = typed_of(compile_temporary(g->compiler, REF_SCALAR, 2), 64);
    for (unsigned i = 0; i < 2; i++)
        compile_step(g->compiler, run_read_lane, typed_dword(mask, i).ref,
                     REFS(typed_dword(v[2], i).ref));
    build_move(g, v[0], typed_of(ref_with(mask.ref, REF_MASK), 1));
}

/* The predicates are numbered as in the IR: the floats' by their relations, then the integers'. */
static void compare_lanes(Generic *g, const Typed *v)
{
    enum { L = RELATION_LESS, E = RELATION_EQUAL, G = RELATION_GREATER, S = COMPARE_SIGNED };
    enum { FIRST_INTEGER_PREDICATE = 32, FLOAT_PREDICATES = 16 };
    static const uint8_t integers[] = {E,     L | G, G,         G | E, L,
                                       L | E, S | G, S | G | E, S | L, S | L | E};
    uint64_t code = v[4].ref.constant - (uint64_t)(g->detail ? 0 : FIRST_INTEGER_PREDICATE);
    g->kind = REF_VECTOR;
    Typed holds = build_temporary(g, 1);
    if (code >= (g->detail ? FLOAT_PREDICATES : G_N_ELEMENTS(integers))) {
        build_undefined(g, v[0]);
        return;
    }
    if (g->detail)
        build_step(
            g, label_printf("CMP_F%u", v[2].bits).text, holds.ref,
            REFS(v[2].ref, v[3].ref, ref_constant((code & 3) << 1 | (code >> 2 & 1) | (code & 8))));
    else
        build_compare_into(g, holds, integers[code], v[2], v[3]);
    ballot_of(g, v[0], holds);
}

static void vote_in_quads(Generic *g, const Typed *v)
{
    Ref mask = build_mask(g, v[2]);
    compile_mask_operation(g->compiler, "WQM", mask, mask, (Ref){0});
    build_move(g, v[0], typed_of(ref_with(mask, REF_MASK), 1));
}

static void count_lanes_below(Generic *g, const Typed *v)
{
    build_step(g, "MBCNT_LO_U32_B32", v[0].ref,
               REFS(v[2].ref, v[3].ref, (Ref){REF_LANES_BELOW, 1, .slot = g->detail}));
}

static Typed scalar_temporary(Generic *g, unsigned bits)
{
    RefKind kind = g->kind;
    g->kind = REF_SCALAR;
    Typed result = build_temporary(g, 32 * dwords_for(bits));
    g->kind = kind;
    return result;
}

static Typed as_dwords(Generic *g, Typed value)
{
    Typed packed = build_packed(g, value);
    return build_extension(g, packed, 32 * dwords_for(packed.bits), false);
}

static void read_lane(Generic *g, const Typed *v)
{
    bool is_intrinsic = g->mi->opcode != OP_G_AMDGPU_READANYLANE;
    Typed value = as_dwords(g, v[1 + is_intrinsic]), result = scalar_temporary(g, value.bits);
    build_require_uniform(g, v[3].ref);
    for (unsigned i = 0; i < result.ref.dwords; i++)
        compile_step(g->compiler, run_read_lane, typed_dword(result, i).ref,
                     (Ref[]){typed_dword(value, i).ref, v[3].ref}, v[3].bits ? 2 : 1);
    build_unpack(g, v[0], result, 0);
}

static void reduce_lanes(Generic *g, const Typed *v)
{
    static const char *const stems[][2] = {{"umin", "MIN_U"}, {"umax", "MAX_U"}, {"min", "MIN_I"},
                                           {"max", "MAX_I"},  {"add", "ADD_U"},  {"sub", "ADD_U"},
                                           {"and", "AND_U"},  {"or", "OR_U"},    {"xor", "XOR_U"}};
    Span name = generic_intrinsic(g->mi);
    span_take_prefix(&name, "wave.reduce.");
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++)
        if (span_is(name, stems[i][0]) && (v[0].bits == 32 || v[0].bits == 64)) {
            Typed result = scalar_temporary(g, v[0].bits);
            compile_reduction(g->compiler, label_printf("%s%u", stems[i][1], v[0].bits).text,
                              result.ref, v[2].ref);
            build_into(g, v[0], span_is(name, "sub") ? INTEGER_SUB : INTEGER_ADD,
                       typed_constant(v[0].bits, 0), result);
            return;
        }
    generic_refuse(g, "is not supported");
}

static void scale_for_division(Generic *g, const Typed *v)
{
    const Meaning *meaning =
        compile_find_meaning(g->compiler, label_printf("DIV_SCALE_F%u", v[0].bits).text);
    if (meaning)
        compile_meaning(g->compiler, meaning, v[0].ref, v[1].ref,
                        REFS(v[v[5].ref.constant ? 3 : 4].ref, v[4].ref, v[3].ref));
    else
        generic_refuse(g, "is not supported on this type");
}

static void sum_for_division(Generic *g, const Typed *v)
{
    build_step(g, label_printf("DIV_FMAS_F%u", v[0].bits).text, v[0].ref,
               REFS(v[2].ref, v[3].ref, v[4].ref, v[5].ref));
}

static void clamped_reciprocal_root(Generic *g, const Typed *v)
{
    Format format = v[0].bits == 64 ? AS_F64 : AS_F32;
    Typed root = build_temporary(g, v[0].bits);
    int64_t greatest = float_bits(format, HUGE_VAL) - 1;
    build_step(g, format == AS_F64 ? "RSQ_F64" : "RSQ_F32", root.ref, REFS(v[2].ref));
    build_step(g, format == AS_F64 ? "MIN_F64" : "MIN_F32", root.ref,
               REFS(root.ref, ref_constant(greatest)));
    build_step(g, format == AS_F64 ? "MAX_F64" : "MAX_F32", v[0].ref,
               REFS(root.ref, ref_constant(float_bits(format, -HUGE_VAL) - 1)));
    build_leeway(g, generic_leeway(g, v[0]), v[0], &v[2], 1);
}

static void extract_field(Generic *g, const Typed *v)
{
    if (v[0].bits == 32)
        build_step(g, g->detail ? "V_BFE_I32" : "V_BFE_U32", v[0].ref,
                   REFS(v[2].ref, v[3].ref, v[4].ref));
    else
        generic_apply(g, generic_row(g->detail ? OP_G_SBFX : OP_G_UBFX),
                      (Typed[]){v[0], v[2], v[3], v[4]}, 4);
}

static void multiply_24(Generic *g, const Typed *v)
{
    build_step(g, g->detail ? "MUL_I32_I24" : "MUL_U32_U24", typed_dword(v[0], 0).ref,
               REFS(v[2].ref, v[3].ref));
    if (v[0].bits == 64)
        build_step(g, g->detail ? "MUL_HI_I32_I24" : "MUL_HI_U32_U24", typed_dword(v[0], 1).ref,
                   REFS(v[2].ref, v[3].ref));
}

/* The arguments are the base, the stride, the number of records and the last dword. */
static void make_resource(Generic *g, const Typed *v)
{
    enum { ADDRESS_BITS = 48, LONG_ADDRESS_BITS = 57, LONG_COUNT_BITS = 45, LONG_STRIDE_BIT = 108 };
    bool is_long = gpu_has(&g->fn->gpu, FEATURE_GFX1250_INSTS) && v[4].bits == 64;
    build_move(g, v[0],
               build_extension(g, v[2], is_long ? LONG_ADDRESS_BITS : ADDRESS_BITS, false));
    if (is_long) {
        build_insert(g, v[0], LONG_ADDRESS_BITS, build_extension(g, v[4], LONG_COUNT_BITS, false));
        build_insert(g, v[0], LONG_STRIDE_BIT, v[3]);
        build_insert(g, v[0], LONG_STRIDE_BIT + 16, v[5]);
    } else {
        build_insert(g, v[0], ADDRESS_BITS, v[3]);
        build_insert(g, v[0], 64, typed_dword(v[4], 0));
        build_insert(g, v[0], 96, v[5]);
    }
}

static void float_atomic(Generic *g, const Typed *v)
{
    static const char *const stems[] = {"MIN", "MAX", "ADD"};
    generic_atomic(
        g, v[3].count ? "PK_ADD_F16" : label_printf("%s_F%u", stems[g->detail], v[3].bits).text,
        v[0], v[2], v[3], (Typed){0});
}

static void counting_atomic(Generic *g, const Typed *v)
{
    static const char *const stems[] = {"INC", "DEC", "COND_SUB", "CSUB"};
    generic_atomic(g, label_printf("%s_U%u", stems[g->detail], v[3].bits).text, v[0], v[2], v[3],
                   (Typed){0});
}

static void export(Generic *g, const Typed *v)
{
    enum { ENABLED = 7, COMPRESSED = 6, VALID_MASK = 5 };
    bool is_compressed = g->detail;
    const Typed *flags = &v[is_compressed ? 5 : 7];
    StandIn stand_in;
    stand_in_init(g, &stand_in, flags[0].ref.constant ? "EXP_DONE" : "EXP");
    stand_in_set(&stand_in, OPND_TGT, v[1].ref);
    for (int i = 0; i < 4; i++)
        stand_in_set(&stand_in, OPND_SRC0 + i,
                     is_compressed && i >= 2 ? (Ref){.flags = REF_UNDEF} : v[3 + i].ref);
    stand_in_set_at(&stand_in, VALID_MASK, flags[1].ref);
    stand_in_set_at(&stand_in, COMPRESSED, ref_constant(-is_compressed));
    stand_in_set_at(&stand_in, ENABLED, v[2].ref);
    stand_in_compile(g, &stand_in);
}

/* The arguments are the pointer, the place in LDS, the size, an offset and the cache policy. */
static void load_to_lds(Generic *g, const Typed *v)
{
    uint64_t bytes = v[3].ref.constant;
    StandIn stand_in;
    stand_in_init(g, &stand_in, "GLOBAL_LOAD_LDS_%s",
                  bytes == 1    ? "UBYTE"
                  : bytes == 2  ? "USHORT"
                  : bytes == 4  ? "DWORD"
                  : bytes == 12 ? "DWORDX3"
                                : "DWORDX4");
    stand_in_set(&stand_in, OPND_VADDR, v[1].ref);
    stand_in_set(&stand_in, OPND_OFFSET, v[4].ref);
    compile_copy(g->compiler, compile_physical(REG_M0), v[2].ref);
    stand_in_compile(g, &stand_in);
}

static void step_bvh_stack(Generic *g, const Typed *v)
{
    Span name = generic_intrinsic(g->mi);
    StandIn stand_in;
    if (!stand_in_init(g, &stand_in, "%s_B%u", generic_capitals(name).text, v[0].bits))
        stand_in_init(g, &stand_in, "DS_BVH_STACK_RTN_B32");
    for (int i = 0; i < 6; i++)
        stand_in_set_at(&stand_in, i, v[i + (i >= 2)].ref);
    stand_in_compile(g, &stand_in);
}

/* The last argument names a resource, which is the sum of the offset and the top of M0. */
static void global_wave_sync(Generic *g, const Typed *v)
{
    Typed resource = v[g->count - 1];
    StandIn stand_in;
    stand_in_init(g, &stand_in, "%s", generic_capitals(generic_intrinsic(g->mi)).text);
    stand_in_set(&stand_in, OPND_DATA0, v[1].ref);
    stand_in_set_at(&stand_in, stand_in.mi.count - 1, resource.ref);
    if (!typed_is_constant(resource))
        generic_refuse(g, "has a resource that is not a constant");
    compile_copy(g->compiler, compile_physical(REG_M0), ref_constant(0));
    stand_in_compile(g, &stand_in);
}

/* The arguments are M0, the value, three of ordering, the counter with a count of dwords above it,
 * and whether the wave is released and done. */
static void ordered_count(Generic *g, const Typed *v)
{
    enum { COUNTER = 7, RELEASES, IS_DONE };
    unsigned generation = g->fn->gpu.generation, counter = v[COUNTER].ref.constant;
    CallingConv convention = ir_calling_convention(ir_function_of(g->fn));
    unsigned stage = convention == CC_PS   ? 1
                     : convention == CC_VS ? 2
                     : convention == CC_GS ? 3
                                           : 0;
    unsigned control = (v[RELEASES].ref.constant & 1) | (v[IS_DONE].ref.constant & 1) << 1 |
                       (generation < 11 ? stage << 2 : 0) |
                       span_ends(generic_intrinsic(g->mi), "swap") << 4 |
                       (generation >= 10 ? ((counter >> 24) - 1) % 4 << 6 : 0);
    StandIn stand_in;
    stand_in_init(g, &stand_in, "DS_ORDERED_COUNT");
    stand_in_set_at(&stand_in, 0, v[0].ref);
    stand_in_set_at(&stand_in, 1, v[3].ref);
    stand_in_set_at(&stand_in, 2, ref_constant((counter & 0x3f) << 2 | control << 8));
    compile_copy(g->compiler, compile_physical(REG_M0), v[2].ref);
    stand_in_compile(g, &stand_in);
}

static const Intrinsic intrinsics[] = {
    {"end.cf", .compile = generic_end_cf},
    {"if", .compile = generic_if},
    {"else", .compile = generic_else},
    {"if.break", .compile = generic_if_break},
    {"loop", .compile = generic_loop},
    {"unreachable", .compile = unreachable},
    {"endpgm", "S_ENDPGM", "", NULL, 0},
    {"donothing s.waitcnt s.wait.* s.sleep* s.nop s.setprio* sched.* iglp.opt s.dcache.* "
     "s.ttracedata* "
     "s.incperflevel s.decperflevel buffer.wbinvl1* s.prefetch.* s.buffer.prefetch.* "
     "s.monitor.sleep "
     "flat.prefetch global.prefetch",
     .compile = nothing},
    {"dead returnaddress frameaddress s.getpc", .compile = undefined},
    {"wavefrontsize", .compile = wave_size},
    {"groupstaticsize", .compile = static_lds_size},
    {"is.shared", .compile = generic_is_in_space, ADDRSPACE_LOCAL},
    {"is.private", .compile = generic_is_in_space, ADDRSPACE_PRIVATE},
    {"addrspacecast.nonnull", .compile = generic_cast_nonnull},
    {"make.buffer.rsrc", .compile = make_resource},

    {"s.barrier wave.barrier", "*", "", NULL, 0},
    {"s.barrier.signal", "S_BARRIER_SIGNAL_IMM", "0", NULL, 0},
    {"s.barrier.wait", "*", "0", NULL, 0},
    {"s.sendmsg s.sendmsghalt", "*", "0 m0", NULL, 0},
    {"s.sendmsg.rtn", "S_SENDMSG_RTN_B#", "1", NULL, 0},
    {"s.memtime s.memrealtime", "*", "", NULL, 0},
    {"s.setreg", "S_SETREG_B32", "simm16 0", NULL, 0},
    {"s.getreg", "S_GETREG_B32", "simm16", NULL, 0},

    {"readfirstlane readlane", .compile = read_lane},
    {"writelane", "V_WRITELANE_B32", "1 2 3", NULL, BY_DWORD},
    {"ballot", .compile = ballot},
    {"inverse.ballot", .compile = inverse_ballot},
    {"icmp", .compile = compare_lanes, false},
    {"fcmp", .compile = compare_lanes, true},
    {"mbcnt.lo", .compile = count_lanes_below, 0},
    {"mbcnt.hi", .compile = count_lanes_below, 1},
    {"wave.reduce.*", .compile = reduce_lanes},
    {"update.dpp", "V_MOV_B32_dpp", "old src0 dpp_ctrl row_mask bank_mask bound_ctrl", NULL,
     BY_DWORD},
    {"mov.dpp", "V_MOV_B32_dpp", "old+src0 dpp_ctrl row_mask bank_mask bound_ctrl", NULL, BY_DWORD},
    {"ds.swizzle", "DS_SWIZZLE_B32", "addr offset", NULL, 0},
    {"ds.permute ds.bpermute", "*_B32", "addr data0", NULL, 0},
    {"ds.bpermute.fi.b32", "*", "addr data0", NULL, 0},
    {"permlane16 permlanex16", "V_*_B32_e64",
     "vdst_in src0 src1 src2 src0_modifiers src1_modifiers", NULL, BY_DWORD},
    {"permlane16.var permlanex16.var", "V_*_B32_e64",
     "vdst_in src0 src1 src0_modifiers src1_modifiers", NULL, 0},
    {"permlane64", "V_PERMLANE64_B32", NULL, NULL, BY_DWORD},
    {"s.quadmask s.wqm", "*_B#", "src0", NULL, 0},
    {"s.bitreplicate", "S_BITREPLICATE_B64_B32", "src0", NULL, 0},

    {"wqm softwqm strict.wqm strict.wwm wwm", .compile = copy},
    {"set.inactive set.inactive.chain.arg", "V_SET_INACTIVE_B32", NULL, NULL, BY_DWORD},
    {"kill", "SI_KILL_I1_PSEUDO", "0", NULL, 0},
    {"wqm.demote", "SI_DEMOTE_I1", "0", NULL, 0},
    {"wqm.vote", .compile = vote_in_quads},
    {"live.mask", "SI_LIVE_MASK", "", NULL, 0},
    {"ps.live", "SI_PS_LIVE", "", NULL, 0},
    {"init.exec init.exec.from.input", .compile = nothing},
    {"init.whole.wave", "SI_INIT_WHOLE_WAVE", "", NULL, 0},
    {"exp", .compile = export, false},
    {"exp.compr", .compile = export, true},
    {"interp.p1", "V_INTERP_P1_F32", "1 3 2 m0", NULL, FLOAT_RESULT},
    {"interp.p2", "V_INTERP_P2_F32", "1 2 4 3 m0", NULL, FLOAT_RESULT},
    {"interp.mov", "V_INTERP_MOV_F32", "1 3 2 m0", NULL, 0},
    {"lds.param.load", "LDS_PARAM_LOAD", "2 1 m0", NULL, 0},
    {"lds.direct.load", "LDS_DIRECT_LOAD", "m0", NULL, 0},
    {"interp.inreg.p10", "V_INTERP_P10_F32_inreg", NULL, NULL, FLOAT_RESULT},
    {"interp.inreg.p2", "V_INTERP_P2_F32_inreg", NULL, NULL, FLOAT_RESULT},

    {"rcp rsq sqrt log sin cos tanh", "V_*_@_e64", NULL, NULL, ESTIMATES},
    {"exp2", "V_EXP_@_e64", NULL, NULL, ESTIMATES},
    {"rcp.legacy rsq.legacy", "V_*_F32_e64", NULL, NULL, ESTIMATES},
    {"rsq.clamp", .compile = clamped_reciprocal_root},
    {"fract frexp.mant div.fixup ldexp trig.preop cubeid cubesc cubetc cubema", "V_*_@_e64", NULL,
     NULL, FLOAT_RESULT},
    {"frexp.exp", "V_FREXP_EXP_I#_@_e64", NULL, NULL, 0},
    {"fmed3", .compile = median},
    {"fmul.legacy", "V_MUL_LEGACY_F32_e64", NULL, NULL, FLOAT_RESULT},
    {"fma.legacy", "V_FMA_LEGACY_F32_e64", NULL, NULL, FLOAT_RESULT},
    {"fmad.ftz", "V_MAD_@_e64", NULL, NULL, FLOAT_RESULT},
    {"div.scale", .compile = scale_for_division},
    {"div.fmas", .compile = sum_for_division},
    {"class", "V_CMP_CLASS_@_e64", NULL, NULL, 0},
    {"cvt.pkrtz", "V_CVT_PKRTZ_F16_F32_e64", NULL, NULL, FLOAT_RESULT},
    {"cvt.pknorm.i16 cvt.pknorm.u16", "V_*_F32_e64", NULL, NULL, 0},
    {"cvt.pk.i16", "V_CVT_PK_I16_I32_e64", NULL, NULL, 0},
    {"cvt.pk.u16", "V_CVT_PK_U16_U32_e64", NULL, NULL, 0},
    {"fdot2", "V_DOT2_F32_F16", "src0 src1 src2 clamp", NULL, 0},
    {"fdot2.f32.bf16", "V_DOT2_F32_BF16", "src0 src1 src2 clamp", NULL, 0},
    {"fdot2.f16.f16", "V_DOT2_F16_F16_e64", NULL, NULL, 0},
    {"fdot2.bf16.bf16", "V_DOT2_BF16_BF16_e64", NULL, NULL, 0},
    {"udot2", "V_DOT2_U32_U16", "src0 src1 src2 clamp", NULL, 0},
    {"sdot2", "V_DOT2_I32_I16", "src0 src1 src2 clamp", NULL, 0},
    {"udot4", "V_DOT4_U32_U8", "src0 src1 src2 clamp", NULL, 0},
    {"sdot4", "V_DOT4_I32_I8", "src0 src1 src2 clamp", NULL, 0},
    {"udot8", "V_DOT8_U32_U4", "src0 src1 src2 clamp", NULL, 0},
    {"sdot8", "V_DOT8_I32_I4", "src0 src1 src2 clamp", NULL, 0},
    {"ubfe", .compile = extract_field, false},
    {"sbfe", .compile = extract_field, true},
    {"mul.u24", .compile = multiply_24, false},
    {"mul.i24", .compile = multiply_24, true},
    {"mulhi.u24", "V_MUL_HI_U32_U24_e64", NULL, NULL, 0},
    {"mulhi.i24", "V_MUL_HI_I32_I24_e64", NULL, NULL, 0},
    {"sffbh", "V_FFBH_I32_e64", NULL, NULL, 0},
    {"alignbyte alignbit perm", "V_*_B32_e64", NULL, NULL, 0},
    {"lerp", "V_LERP_U8_e64", NULL, NULL, 0},
    {"bitop3", "V_BITOP3_B#_e64", "src0 src1 src2 bitop3", NULL, 0},
    {"sad.* msad.u8 qsad.* mqsad.* cvt.off.f32.i4 cvt.pk.u8.f32 prng.b32 ashr.pk.*", "V_*_e64",
     NULL, NULL, 0},

    {"global.atomic.fmin* flat.atomic.fmin* ds.fmin", .compile = float_atomic, 0},
    {"global.atomic.fmax* flat.atomic.fmax* ds.fmax", .compile = float_atomic, 1},
    {"global.atomic.fadd flat.atomic.fadd ds.fadd", .compile = float_atomic, 2},
    {"atomic.inc", .compile = counting_atomic, 0},
    {"atomic.dec", .compile = counting_atomic, 1},
    {"atomic.cond.sub.u32", .compile = counting_atomic, 2},
    {"global.atomic.csub", .compile = counting_atomic, 3},
    {"ds.append ds.consume", "*", "m0", NULL, 0},
    {"ds.read.tr4.b64", "DS_READ_B64_TR_B4", "addr", NULL, 0},
    {"ds.read.tr6.b96", "DS_READ_B96_TR_B6", "addr", NULL, 0},
    {"ds.read.tr8.b64", "DS_READ_B64_TR_B8", "addr", NULL, 0},
    {"ds.read.tr16.b64", "DS_READ_B64_TR_B16", "addr", NULL, 0},
    {"ds.load.tr*", "*", "addr", NULL, 0},
    {"global.load.tr.*", "*_w%", "vaddr", NULL, 0},
    {"global.load.tr4.b64 global.load.tr6.b96", "*", "vaddr", NULL, 0},
    {"global.atomic.ordered.add.b64", "*_RTN", "vaddr vdata", NULL, 0},
    {"ds.add.gs.reg.rtn ds.sub.gs.reg.rtn", "*", "data0 offset", NULL, 0},
    {"ds.bvh.stack.*", .compile = step_bvh_stack},
    {"ds.gws.*", .compile = global_wave_sync},
    {"ds.ordered.add ds.ordered.swap", .compile = ordered_count},
    {"tensor.load.to.lds tensor.store.from.lds", "*", "0 1 2 3 5", NULL, 0},
    {"tensor.load.to.lds.d2 tensor.store.from.lds.d2", "*", "0 1 3", NULL, 0},
    {"global.load.lds load.to.lds", .compile = load_to_lds},
};

static bool lists(const char *words, Span name)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        size_t stem = length - (words[length - 1] == '*');
        if ((stem < length ? span_length(name) >= stem : span_length(name) == stem) &&
            memcmp(words, name.start, stem) == 0)
            return true;
    }
    return false;
}

static const Intrinsic *find_intrinsic(Span name)
{
    for (size_t i = 0; span_length(name) && i < G_N_ELEMENTS(intrinsics); i++)
        if (lists(intrinsics[i].names, name))
            return &intrinsics[i];
    return NULL;
}

Label generic_capitals(Span name)
{
    Label label = label_printf("%.*s", SPAN_ARGS(name));
    for (char *at = label.text; *at; at++)
        *at = *at == '.' ? '_' : g_ascii_toupper(*at);
    return label;
}

static char *opcode_for(Generic *g, const Intrinsic *row, Span name, Typed result, Typed first)
{
    GString *text = g_string_new(row->opcode);
    g_string_replace(
        text, "@",
        label_printf("%sF%u", generic_format(g, first.bits) == AS_BF16 ? "B" : "", first.bits).text,
        0);
    g_string_replace(text, "#", label_printf("%u", typed_size(result)).text, 0);
    g_string_replace(text, "%", label_printf("%u", g->compiler->program->wave_size).text, 0);
    g_string_replace(text, "*", generic_capitals(name).text, 0);
    return g_string_free(text, false);
}

static void pass_argument(Generic *g, StandIn *stand_in, Span where, Ref ref)
{
    Opcode opcode = stand_in->mi.opcode;
    if (span_is(where, "m0")) {
        build_require_uniform(g, ref);
        compile_copy(g->compiler, compile_physical(REG_M0), ref);
    }
    /* The only modifier that an argument gives is a permutation's flag in op_sel. */
    if (span_ends(where, "_modifiers"))
        ref = ref_constant(ref.constant ? MODIFIER_OP_SEL : 0);
    for (int i = opcode ? opcode_def_count(opcode) : 0; i < stand_in->mi.count; i++) {
        const char *text = operand_name_text(opcode_operand(opcode, i)->name);
        if (!(text && span_is(where, text)) && *where.start != '0' + i)
            continue;
        RegClass rc = opcode_operand_class(opcode, i, &g->fn->gpu);
        if (rc && class_banks(rc) == BANK_SGPR)
            build_require_uniform(g, ref);
        stand_in_set_at(stand_in, i, ref);
    }
}

/* With BY_DWORD, `dword` picks the part of the result and of each argument of the same type. */
static void compile_once(Generic *g, const Intrinsic *row, const char *opcode, Typed result,
                         Ref out, const Typed *in, int dword)
{
    StandIn stand_in;
    stand_in_init(g, &stand_in, "%s", opcode);
    if (result.bits)
        stand_in_set_at(&stand_in, 0, out);
    for (const char *at = row->operands ? row->operands : "src0 src1 src2"; *at && in->bits;) {
        Span where = {at, at + strcspn(at, " +")};
        bool is_value = in->bits == result.bits && in->count == result.count &&
                        !(result.bits == 64 && typed_is_constant(*in) && g_ascii_isalpha(*at) &&
                          !span_starts(where, "src") && !span_starts(where, "old"));
        Ref ref = dword >= 0 && is_value              ? typed_dword(as_dwords(g, *in), dword).ref
                  : typed_size(*in) == 1 && dword < 0 ? build_mask(g, *in)
                                                      : in->ref;
        pass_argument(g, &stand_in, where, ref);
        in += *where.end != '+';
        at = where.end + (*where.end != '\0');
    }
    stand_in_compile(g, &stand_in);
}

static void add_leeway(Generic *g, const Intrinsic *row, Typed result, const Typed *in)
{
    for (unsigned i = 0; i < typed_elements(result); i++) {
        Typed element = typed_element(result, i);
        const Typed *sources = &in[i];
        FloatLeeway leeway = generic_leeway(g, element);
        leeway.source = generic_format(g, sources->bits);
        unsigned count = 1;
        while (!result.count && count < 3 && sources[count].bits == sources->bits)
            count++;
        if ((row->detail & ESTIMATES) == ESTIMATES) {
            Span name = generic_intrinsic(g->mi);
            leeway.error =
                span_is(name, "sin") || span_is(name, "cos") ? ERROR_PERIODIC : ERROR_RELATIVE;
            leeway.needs_normals = leeway.divides = true;
        }
        if (leeway.result && leeway.source)
            build_leeway(g, leeway, element, sources, count);
    }
}

static void compile_as_opcode(Generic *g, const Intrinsic *row, Span name, Typed result,
                              const Typed *in)
{
    g_autofree char *opcode = opcode_for(g, row, name, result, *in);
    if (row->detail & BY_DWORD) {
        g->kind = REF_VECTOR;
        Typed whole = build_temporary(g, 32 * dwords_for(typed_size(result)));
        bool is_direct =
            typed_size(result) == whole.bits && typed_dwords(result) == whole.ref.dwords;
        for (int i = 0; i < whole.ref.dwords; i++)
            compile_once(g, row, opcode, result, typed_dword(is_direct ? result : whole, i).ref, in,
                         i);
        if (!is_direct)
            build_unpack(g, result, whole, 0);
    } else if (typed_size(result) == 1) {
        Ref mask = compile_temporary(g->compiler, REF_SCALAR, compile_exec(g->compiler).dwords);
        compile_once(g, row, opcode, result, mask, in, -1);
        build_move(g, result, typed_of(ref_with(mask, REF_MASK), 1));
    } else if (*opcode == 'S' && opcode[1] == '_' && result.bits) {
        Typed scalar = scalar_temporary(g, result.bits);
        compile_once(g, row, opcode, result, scalar.ref, in, -1);
        build_move(g, result, scalar);
    } else {
        compile_once(g, row, opcode, result, result.ref, in, -1);
    }
    if (row->detail & FLOAT_RESULT)
        add_leeway(g, row, result, in);
}

static void intrinsic(Generic *g, const Typed *v)
{
    Span name = generic_intrinsic(g->mi);
    unsigned defs = 0;
    while (defs < g->count && operand_is_def(&g->mi->operands[defs]))
        defs++;
    const Typed *in = &v[defs + 1];
    Typed result = defs ? v[0] : (Typed){0};
    const Intrinsic *row = find_intrinsic(name);
    g->detail = row ? row->detail : 0;
    if (!span_length(name))
        generic_refuse(g, "names no intrinsic");
    else if (row && row->compile)
        row->compile(g, v);
    else if (row)
        compile_as_opcode(g, row, name, result, in);
    else if (!generic_compile_input(g, name, result) && !generic_compile_buffer(g, name, v, in) &&
             !generic_compile_image(g, name, v, in) && !generic_compile_matrix(g, name, v) &&
             !generic_compile_conversion(g, name, result, in))
        generic_refuse(g, "is not supported");
    if (g->compiler->problem && span_length(name)) {
        Label problem = label_printf("of %.*s %s", SPAN_ARGS(name), g->compiler->problem);
        g->compiler->problem = arena_string(&g->arena, span_of(problem.text));
    }
}

const GenericRow generic_intrinsic_rows[] = {
    {OP_G_INTRINSIC, intrinsic, 0, AS_A_WHOLE},
    {OP_G_INTRINSIC_W_SIDE_EFFECTS, intrinsic, 0, AS_A_WHOLE},
    {OP_G_INTRINSIC_CONVERGENT, intrinsic, 0, AS_A_WHOLE},
    {OP_G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS, intrinsic, 0, AS_A_WHOLE},
    {OP_G_AMDGPU_INTRIN_IMAGE_LOAD, intrinsic, 0, AS_A_WHOLE},
    {OP_G_AMDGPU_INTRIN_IMAGE_LOAD_D16, intrinsic, 0, AS_A_WHOLE},
    {OP_G_AMDGPU_INTRIN_IMAGE_LOAD_NORET, intrinsic, 0, AS_A_WHOLE},
    {OP_G_AMDGPU_INTRIN_IMAGE_STORE, intrinsic, 0, AS_A_WHOLE},
    {OP_G_AMDGPU_INTRIN_IMAGE_STORE_D16, intrinsic, 0, AS_A_WHOLE},
    {OP_G_AMDGPU_BVH_INTERSECT_RAY, generic_intersect_packed, 0, AS_A_WHOLE},
    {OP_G_AMDGPU_READANYLANE, read_lane, 0, AS_A_WHOLE},
    {0},
};
