/* What a shader takes in and gives out: interpolated attributes, and exports.
 *
 * For each attribute and primitive, LDS has twelve dwords: P0 and P10 of each channel in turn, then
 * each P20. A value is P0 + P10 * i + P20 * j. M0 has their address in its low half, and from bit
 * 16 a bit for each quad after the first, set if that quad starts a new primitive. */
#include "wave/shader/shader.h"

#include "target/traits.h"
#include "wave/ops/encoding.h"
#include "wave/ops/variant.h"

/* As V_INTERP_MOV_F32 numbers them. */
typedef enum Parameter { PARAMETER_P10, PARAMETER_P20, PARAMETER_P0, PARAMETER_BY_LANE } Parameter;
enum { CHANNELS = 4, PRIMITIVE_DWORDS = 12 };

static uint32_t parameter_address(uint32_t m0, unsigned lane, unsigned attribute, unsigned channel,
                                  Parameter parameter)
{
    unsigned starts = m0 >> 16 & 0x7fff, primitives = 1 + __builtin_popcount(starts);
    unsigned primitive = __builtin_popcount(starts & low_bits(lane / QUAD_LANES));
    unsigned dword = parameter == PARAMETER_P20 ? 2 * CHANNELS + channel
                                                : 2 * channel + (parameter == PARAMETER_P10);
    return (m0 & 0xfffc) +
           DWORD_BYTES * ((attribute * primitives + primitive) * PRIMITIVE_DWORDS + dword);
}

/* The inputs are M0, the attribute and the channel. The hardware wrote these before the wave began.
 */
static void run_parameter(Machine *machine, const Step *step)
{
    static const Parameter by_lane[] = {PARAMETER_P0, PARAMETER_P10, PARAMETER_P20};
    Word m0 = machine_read_word(machine, &step->in[0], 0);
    LaneMask lanes = step_lanes(machine, step);
    Lanes result = {0};
    lanes = step->tag == PARAMETER_BY_LANE ? lanes_whole_quads(lanes) : lanes;
    FOR_LANES (lane, lanes) {
        if (step->tag == PARAMETER_BY_LANE && lane % QUAD_LANES == G_N_ELEMENTS(by_lane))
            continue;
        Parameter parameter =
            step->tag == PARAMETER_BY_LANE ? by_lane[lane % QUAD_LANES] : step->tag;
        uint32_t address = parameter_address(m0.value, lane, (uint8_t)step->in[1].constant,
                                             (uint8_t)step->in[2].constant % CHANNELS, parameter);
        result.value[lane] = machine_input(machine, address_in(REGION_LOCAL, address));
    }
    lanes_mark_all(&result, m0.undefined ? UINT64_MAX : 0);
    machine_write(machine, &step->out, 0, &result, lanes);
    machine->work += LANES / QUAD_LANES;
}

/* The attribute and its channel are the operands from `index` on. */
static Ref load_parameter(Compiler *compiler, Ref out, int index, Parameter parameter)
{
    compile_step(compiler, run_parameter, out,
                 REFS(compile_physical(REG_M0), compile_operand(compiler, index),
                      compile_operand(compiler, index + 1)))
        ->tag = parameter;
    return out;
}

static Ref parameter(Compiler *compiler, int index, Parameter which)
{
    return load_parameter(compiler, compile_temporary(compiler, REF_VECTOR, 1), index, which);
}

static void compile_parameter_load(Compiler *compiler)
{
    load_parameter(compiler, compile_operand(compiler, 0), 1, PARAMETER_BY_LANE);
}

static void compile_parameter_move(Compiler *compiler)
{
    load_parameter(compiler, compile_operand(compiler, 0), 2,
                   (uint8_t)compile_operand(compiler, 1).constant % PARAMETER_BY_LANE);
}

/* M0 has an address, and from bit 16 a type: a byte, a half or a dword, plus four if it is signed.
 */
static void run_direct_load(Machine *machine, const Step *step)
{
    Word m0 = machine_read_word(machine, &step->in[0], 0);
    unsigned bytes = 1U << MIN(m0.value >> 16 & 3, 2), first = m0.value % DWORD_BYTES & -bytes;
    Lanes result;
    lanes_fill(&result, machine_stored(machine, address_in(REGION_LOCAL, m0.value & 0xfffc),
                                       lanes_first(machine->exec), NULL));
    if (bytes < DWORD_BYTES)
        lanes_extract(&result, &result, first, bytes, m0.value >> 18 & 1);
    if (m0.undefined)
        lanes_mark_all(&result, UINT64_MAX);
    machine_write(machine, &step->out, 0, &result, lanes_whole_quads(step_lanes(machine, step)));
}

static void compile_direct_load(Compiler *compiler)
{
    compile_step(compiler, run_direct_load, compile_operand(compiler, 0),
                 REFS(compile_physical(REG_M0)));
}

static Ref widened(Compiler *compiler, Ref halves, bool high)
{
    Ref single = compile_temporary(compiler, REF_VECTOR, 1);
    compile_operation(compiler, "CVT_F32_F16", single, REFS(ref_field(halves, high ? 2 : 0, 2)));
    return single;
}

enum { TOWARD_ZERO = 1 + 3 }; /* as Arithmetic.rounding */

static void multiply_add(Compiler *compiler, Ref slope, Ref weight, Ref addend, bool gives_half)
{
    bool truncates = opcode_is_variant(compiler->mi->opcode, VARIANT_INTERP_TRUNCATES);
    Ref out = compile_operand(compiler, 0),
        sum = gives_half ? compile_temporary(compiler, REF_VECTOR, 1) : out;
    Step *step = compile_operation(compiler, "FMA_F32", sum, REFS(slope, weight, addend));
    step->arithmetic.rounding = truncates ? TOWARD_ZERO : 0;
    if (gives_half)
        step = compile_operation(compiler, "CVT_F16_F32", encoding_half_result(compiler, out),
                                 REFS(sum));
    step->arithmetic.rounding = truncates ? TOWARD_ZERO : 0;
    step->arithmetic.clamps = compile_field(compiler, OPND_CLAMP, 0);
    step->arithmetic.omod = compile_field(compiler, OPND_OMOD, 0) & 3;
}

static Ref source(Compiler *compiler, unsigned number)
{
    return compile_modified(compiler, OPND_SRC0 + number, OPND_SRC0_MODIFIERS + number);
}

static void compile_first_single(Compiler *compiler)
{
    multiply_add(compiler, parameter(compiler, 2, PARAMETER_P10), compile_operand(compiler, 1),
                 parameter(compiler, 2, PARAMETER_P0), false);
}

static void compile_second_single(Compiler *compiler)
{
    multiply_add(compiler, parameter(compiler, 3, PARAMETER_P20), compile_operand(compiler, 2),
                 compile_operand(compiler, 1), false);
}

/* The operand before clamp says which half of each parameter is meant. */
static void compile_halves(Compiler *compiler)
{
    enum { ATTRIBUTE = 3 };
    Opcode opcode = compiler->mi->opcode;
    bool high = compile_operand(compiler, opcode_operand_index(opcode, OPND_CLAMP) - 1).constant;
    bool is_first = opcode == OP_V_INTERP_P1LL_F16 || opcode == OP_V_INTERP_P1LV_F16;
    Ref slope = widened(
        compiler, parameter(compiler, ATTRIBUTE, is_first ? PARAMETER_P10 : PARAMETER_P20), high);
    Ref addend = opcode == OP_V_INTERP_P1LL_F16 ? parameter(compiler, ATTRIBUTE, PARAMETER_P0)
                                                : source(compiler, 2);
    multiply_add(compiler, slope, source(compiler, 0),
                 is_first ? widened(compiler, addend, high) : addend, !is_first);
}

/* From gfx11 the first three lanes of each quad hold P0, P10 and P20 in a register. */
static Ref from_quad_lane(Compiler *compiler, unsigned number, unsigned lane, bool is_half)
{
    Ref value = source(compiler, number), taken = compile_temporary(compiler, REF_VECTOR, 1);
    Permutation permutation = permutation_of(SHUFFLE_DPP, lane * 0x55);
    permutation.reads_inactive = true;
    compile_shuffle(compiler, permutation, taken, REFS(value));
    taken.flags |= value.flags & (REF_NEGATE | REF_ABSOLUTE);
    bool high =
        !value.bytes && compile_field(compiler, OPND_SRC0_MODIFIERS + number, 0) & MODIFIER_OP_SEL;
    return is_half ? widened(compiler, taken, high) : taken;
}

static void compile_from_registers(Compiler *compiler)
{
    Opcode opcode = compiler->mi->opcode;
    bool is_first = opcode_is_variant(opcode, VARIANT_INTERP_FIRST),
         is_half = opcode_is_variant(opcode, VARIANT_INTERP_HALVES);
    Ref slope = from_quad_lane(compiler, 0, is_first ? 1 : 2, is_half);
    Ref addend = is_first ? from_quad_lane(compiler, 2, 0, is_half) : source(compiler, 2);
    multiply_add(compiler, slope, source(compiler, 1), addend, is_half && !is_first);
}

/* An export is a store for each lane, since those to different targets may change places. After the
 * four channels comes a word of the fields that the receiver sees. */
static void compile_export_of_lanes(Compiler *compiler)
{
    enum { VALID_MASK = 5, COMPRESSED, ENABLED, ROW = CHANNELS + 1, LANE_BYTES = 32 };
    Opcode opcode = compiler->mi->opcode;
    unsigned enabled = compile_operand(compiler, ENABLED).constant & 0xf;
    bool is_compressed = compile_operand(compiler, COMPRESSED).constant;
    bool is_done = opcode == OP_EXP_DONE || opcode == OP_EXP_ROW_DONE;
    Ref words[] = {[CHANNELS] = ref_constant(enabled | is_compressed << 4 | is_done << 5 |
                                             !!compile_operand(compiler, VALID_MASK).constant << 6),
                   [ROW] = opcode == OP_EXP_ROW || opcode == OP_EXP_ROW_DONE
                               ? compile_physical(REG_M0)
                               : (Ref){0}};
    for (unsigned i = 0; i < CHANNELS; i++)
        if (is_compressed ? enabled >> 2 * i & 3 : enabled >> i & 1)
            words[i] = compile_named(compiler, OPND_SRC0 + i);
    Ref lane = compile_temporary(compiler, REF_VECTOR, 1);
    for (unsigned half = 0; half < 2; half++)
        compile_operation(compiler, "MBCNT_LO_U32_B32", lane,
                          REFS(ref_constant(-1), half ? lane : ref_constant(0),
                               (Ref){REF_LANES_BELOW, 1, .slot = half}));
    uint64_t target = address_in(REGION_EXPORTS, (uint8_t)compile_field(compiler, OPND_TGT, 0) *
                                                     LANE_BYTES * LANES);
    for (unsigned i = 0; i < G_N_ELEMENTS(words); i++)
        if (words[i].kind)
            compile_access(
                compiler, run_store,
                (Access){.offset = i * DWORD_BYTES, .bytes = DWORD_BYTES, .scale = LANE_BYTES},
                (Ref){0}, (Ref[ACCESS_INPUTS]){ref_constant(target), lane, [IN_DATA] = words[i]});
}

const OpcodeRow shader_attribute_rows[] = {
    {"V_INTERP_P1_F32 V_INTERP_P1_F32_16bank !*_e64", compile_first_single, true},
    {"V_INTERP_*_inreg*", compile_from_registers, false},
    {"V_INTERP_P2_F32 !*_e64", compile_second_single, true},
    {"V_INTERP_MOV_F32", compile_parameter_move, false},
    {"V_INTERP_P1LL_F16 V_INTERP_P1LV_F16 V_INTERP_P2_F16", compile_halves, true},
    {"LDS_PARAM_LOAD DS_PARAM_LOAD", compile_parameter_load, false},
    {"LDS_DIRECT_LOAD DS_DIRECT_LOAD", compile_direct_load, false},
    {"EXP EXP_DONE EXP_ROW EXP_ROW_DONE", compile_export_of_lanes, false},
    {0},
};
