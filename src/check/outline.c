/* Two states are compared by hashes of their blocks. To be blind to numbering, a hash can name
 * virtual registers in the order that it meets them, and blocks by their rank among those that it
 * takes in. If the reached parts of two functions then hash alike, the waves ran the same code. */
#include "check/outline.h"

#include "wave/lanes.h"

typedef struct OutlineInstr {
    const Instr *identity;
    const Operand *operands; /* which are never changed in place */
    uint32_t flags;
    Opcode opcode;
    uint16_t count;
} OutlineInstr;

struct Outline {
    GArray *instrs;
    GArray *starts;    /* of unsigned: each block's first instruction, and then the end */
    unsigned *indices; /* of blocks, by id */
    uint32_t *numbers; /* of virtual registers, by index */
    unsigned vreg_count;
};

Outline *outline_new(const Function *fn)
{
    Outline *outline = g_new(Outline, 1);
    *outline =
        (Outline){g_array_sized_new(false, false, sizeof(OutlineInstr), fn->size),
                  g_array_new(false, false, sizeof(unsigned)), g_new0(unsigned, block_count(fn)),
                  g_new(uint32_t, vreg_count(fn)), vreg_count(fn)};
    for (unsigned i = 0; i < vreg_count(fn); i++) {
        const VReg *vreg = vreg_of(fn, reg_of_index(i));
        outline->numbers[i] = vreg->name ? g_str_hash(vreg->name) : vreg->number;
    }
    FOR_BLOCKS (block, fn) {
        outline->indices[block->id] = outline->starts->len;
        g_array_append_val(outline->starts, outline->instrs->len);
        FOR_INSTRS (mi, block) {
            OutlineInstr copy = {mi, mi->operands, mi->flags, mi->opcode, mi->count};
            if (!instr_is_debug(mi))
                g_array_append_val(outline->instrs, copy);
        }
    }
    g_array_append_val(outline->starts, outline->instrs->len);
    return outline;
}

void outline_free(Outline *outline)
{
    g_array_unref(outline->instrs);
    g_array_unref(outline->starts);
    g_free(outline->indices);
    g_free(outline->numbers);
    g_free(outline);
}

static unsigned count_blocks(const Outline *outline)
{
    return outline->starts->len - 1;
}

static unsigned start_of(const Outline *outline, unsigned block)
{
    return g_array_index(outline->starts, unsigned, block);
}

/* What a hash calls registers and blocks. A register with the name 0 gets the next one. */
typedef struct Naming {
    uint32_t *vregs, *blocks; /* by index; without `blocks`, all are alike */
    uint32_t count;
    bool is_fixed;
} Naming;

static uint64_t hash_operand(const Outline *outline, const Operand *op, Naming *naming)
{
    switch (op->kind) {
    case OPERAND_REG:
        if (!reg_is_virtual(op->reg))
            return op->reg;
        uint32_t *name = &naming->vregs[reg_index(op->reg)];
        if (!*name && !naming->is_fixed)
            *name = ++naming->count;
        return join_dwords(*name, 1);
    case OPERAND_IMM: return op->imm;
    case OPERAND_BLOCK: return naming->blocks ? naming->blocks[outline->indices[op->block->id]] : 0;
    case OPERAND_SUBREG_INDEX: return 0;
    case OPERAND_REG_MASK:
        return scramble_text(op->mask->name ? span_of(op->mask->name) : op->mask->text);
    default: return g_str_hash(op->symbol->text);
    }
}

static const OutlineInstr *instr_at(const Outline *outline, unsigned index)
{
    return &g_array_index(outline->instrs, OutlineInstr, index);
}

static uint64_t hash_instr(const Outline *outline, const OutlineInstr *mi, Naming *naming)
{
    uint64_t hash = scramble(mi->opcode, mi->flags);
    FOR_OPERANDS (op, mi) {
        uint32_t role = op->kind | (op->flags & (REG_DEF | REG_UNDEF)) << 8;
        hash = scramble(hash + join_dwords(role, op->subreg), hash_operand(outline, op, naming));
    }
    return hash;
}

static uint64_t hash_block(const Outline *outline, unsigned block, Naming *naming)
{
    uint64_t hash = 0;
    for (unsigned i = start_of(outline, block); i < start_of(outline, block + 1); i++)
        hash = scramble(hash + 1, hash_instr(outline, instr_at(outline, i), naming));
    return hash;
}

/* NULL takes in every block. */
static uint64_t hash_blocks(const Outline *outline, const uint8_t *chosen)
{
    g_autofree uint32_t *vregs = g_new0(uint32_t, outline->vreg_count);
    g_autofree uint32_t *ranks = g_new0(uint32_t, count_blocks(outline) + 1);
    for (unsigned block = 0, rank = 0; block < count_blocks(outline); block++)
        ranks[block] = !chosen || chosen[block] ? ++rank : 0;
    Naming naming = {.vregs = vregs, .blocks = ranks};
    uint64_t hash = 0;
    for (unsigned block = 0; block < count_blocks(outline); block++)
        if (ranks[block])
            hash = scramble(hash + 1, hash_block(outline, block, &naming));
    return hash;
}

bool outline_changes_unreached(Outline *const *outlines, uint8_t *const *reached)
{
    return hash_blocks(outlines[0], reached[0]) == hash_blocks(outlines[1], reached[1]) &&
           hash_blocks(outlines[0], NULL) != hash_blocks(outlines[1], NULL);
}

static void *block_key(const Outline *outline, unsigned block)
{
    Naming naming = {.vregs = outline->numbers, .is_fixed = true};
    return GSIZE_TO_POINTER(hash_block(outline, block, &naming));
}

unsigned outline_changed_blocks(const Outline *outline, const Outline *other, uint8_t *changed)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (unsigned block = 0; block < count_blocks(other); block++)
        g_hash_table_add(known, block_key(other, block));
    unsigned count = 0;
    for (unsigned block = 0; block < count_blocks(outline); block++)
        count += changed[block] = !g_hash_table_contains(known, block_key(outline, block));
    return count;
}

static void *instr_key(const Outline *outline, unsigned index)
{
    Naming naming = {.vregs = outline->numbers, .is_fixed = true};
    return GSIZE_TO_POINTER(hash_instr(outline, instr_at(outline, index), &naming));
}

GPtrArray *outline_changed_instrs(const Outline *outline, const Outline *other)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < other->instrs->len; i++)
        g_hash_table_add(known, instr_key(other, i));
    GPtrArray *changed = g_ptr_array_new();
    for (unsigned i = 0; i < outline->instrs->len; i++)
        if (!g_hash_table_contains(known, instr_key(outline, i)))
            g_ptr_array_add(changed, (Instr *)instr_at(outline, i)->identity);
    return changed;
}

unsigned outline_block_of(const Outline *outline, const Instr *mi)
{
    for (unsigned block = 0; block < count_blocks(outline); block++)
        for (unsigned i = start_of(outline, block); i < start_of(outline, block + 1); i++)
            if (instr_at(outline, i)->identity == mi)
                return block;
    return 0;
}
