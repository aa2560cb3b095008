/* Which opcodes can be run, and by what. Each kind of instruction has a decoder in its own file. */
#include "wave/compile/compile.h"

#include "target/traits.h"
#include "wave/matrix/matrix.h"
#include "wave/ops/variant.h"
#include "wave/shader/shader.h"

bool decode_row(Decoded *decoded, Opcode opcode, const OpcodeRow *rows)
{
    for (; rows->names; rows++)
        if (opcode_matches(opcode, rows->names)) {
            decoded->compile = rows->compile;
            decoded->support = rows->modelled ? SUPPORT_MODELLED : SUPPORT_EXACT;
            return true;
        }
    return false;
}

void decode(Decoded *decoded, Opcode opcode)
{
    *decoded = (Decoded){.support = SUPPORT_EXACT, .family = opcode_family(opcode)};
    if (decode_row(decoded, opcode, lane_rows) || decode_matrix(decoded, opcode) ||
        decode_row(decoded, opcode, machine_rows))
        return;
    if (!opcode_is_known(opcode) || opcode_is(opcode, IS_GENERIC) ||
        !(decode_memory(decoded, opcode) || decode_arithmetic(decoded, opcode)))
        *decoded = (Decoded){.support = SUPPORT_NONE};
}

Span decode_stale_pattern(void)
{
    static const OpcodeRow *const tables[] = {lane_rows, shader_lane_rows, shader_attribute_rows};
    Span stale = variant_stale_pattern();
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const OpcodeRow *row = tables[i]; row->names && !stale.start; row++)
            stale = opcode_stale_pattern(row->names);
    return stale;
}
