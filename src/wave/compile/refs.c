/* From operands to the slots, constants and stack objects that steps work on. */
#include "function/conventions.h"
#include "function/frame.h"
#include "wave/compile/compile.h"

enum {
    MOST_CONSTANTS = 1024,
    LONGEST_PC_SEQUENCE = 64,
    LARGEST_ALIGNMENT = 1 << 15,
    UNKNOWN_OBJECT_SIZE = 1 << 16,
    LARGEST_OBJECT = STACK_OBJECT_GAP / 2
};

Ref ref_with(Ref ref, unsigned flags)
{
    ref.flags |= flags;
    return ref;
}

Ref ref_dwords(Ref ref, unsigned first, unsigned count)
{
    if (first >= ref.dwords)
        return (Ref){.flags = ref.kind ? REF_UNDEF : 0};
    if (ref.kind == REF_CONSTANT)
        ref.constant = first ? ref.constant >> 32 : ref.constant;
    else
        ref.slot += first;
    ref.dwords = MIN(count, ref.dwords - first);
    return ref;
}

Ref ref_field(Ref ref, unsigned first_byte, unsigned bytes)
{
    unsigned room = ref.bytes ? ref.bytes : DWORD_BYTES;
    if (first_byte + bytes > room)
        return ref;
    ref.dwords = MIN(ref.dwords, 1);
    ref.first_byte += first_byte;
    ref.bytes = bytes % DWORD_BYTES;
    return ref;
}

Ref ref_part(Ref ref, SubReg subreg)
{
    unsigned first = subreg_first(subreg), parts = subreg_parts(subreg);
    if (!subreg)
        return ref;
    ref = ref_dwords(ref, first / 2, (parts + 1) / 2);
    return parts == 1 ? ref_field(ref, first % 2 * 2, 2) : ref;
}

Ref compile_physical(Reg reg)
{
    unsigned dword = phys_first_dword(reg);
    bool vector = dword >= DWORD_VGPR0;
    unsigned end = vector ? DWORD_COUNT : DWORD_VGPR0;
    Ref ref = {vector ? REF_VECTOR : REF_SCALAR, MIN(phys_dwords(reg), end - MIN(dword, end)),
               .slot = dword - (vector ? DWORD_VGPR0 : 0)};
    return phys_parts(reg) == 1 ? ref_field(ref, phys_first_part(reg) % 2 * 2, 2) : ref;
}

Ref compile_exec(const Compiler *compiler)
{
    return compile_physical(gpu_exec(&compiler->fn->gpu));
}

Ref compile_vcc(const Compiler *compiler)
{
    return compile_physical(gpu_vcc(&compiler->fn->gpu));
}

Ref compile_new_slots(Compiler *compiler, RefKind kind, unsigned dwords, uint32_t name)
{
    GArray *names = compiler->program->names[kind == REF_VECTOR];
    Ref ref = {kind, dwords, .slot = names->len};
    for (unsigned i = 0; i < dwords; i++)
        g_array_append_vals(names, &(uint32_t){name + i}, 1);
    return ref;
}

Ref compile_temporary(Compiler *compiler, RefKind kind, unsigned dwords)
{
    unsigned *used = &compiler->temporaries[kind == REF_VECTOR];
    if (*used + dwords > TEMPORARY_SLOTS)
        return compile_new_slots(compiler, kind, dwords, 0);
    Ref ref = {kind, dwords,
               .slot = (kind == REF_VECTOR ? PHYSICAL_VECTORS : PHYSICAL_SCALARS) + *used};
    *used += dwords;
    return ref;
}

static Ref aperture(Reg reg, Reg whole, uint64_t value)
{
    return ref_dwords(ref_constant(value), phys_first_dword(reg) - phys_first_dword(whole),
                      phys_dwords(reg));
}

static Ref special_register(Reg reg)
{
    static const struct {
        Reg reg;
        Region region;
        uint32_t low;
    } apertures[] = {{REG_SRC_SHARED_BASE, REGION_LOCAL, 0},
                     {REG_SRC_SHARED_LIMIT, REGION_LOCAL, UINT32_MAX},
                     {REG_SRC_PRIVATE_BASE, REGION_PRIVATE, 0},
                     {REG_SRC_PRIVATE_LIMIT, REGION_PRIVATE, UINT32_MAX},
                     {REG_SRC_FLAT_SCRATCH_BASE, REGION_PRIVATE, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(apertures); i++)
        if (reg_overlaps(reg, apertures[i].reg))
            return aperture(reg, apertures[i].reg,
                            address_in(apertures[i].region, apertures[i].low));
    if (reg_overlaps(reg, REG_SGPR_NULL64) || reg == REG_SGPR_NULL128 || reg == REG_SGPR_NULL256)
        return (Ref){REF_CONSTANT, phys_dwords(reg), .constant = 0};
    return compile_physical(reg == REG_SRC_SCC ? REG_SCC : reg);
}

Ref program_ref(const Program *program, Reg reg, SubReg subreg)
{
    if (reg_is_physical(reg)) {
        bool is_special = phys_first_dword(reg) - DWORD_SPECIAL0 < DWORD_VGPR0 - DWORD_SPECIAL0;
        return ref_part(is_special ? special_register(reg) : compile_physical(reg), subreg);
    }
    if (!reg || reg_index(reg) >= program->vreg_count)
        return (Ref){0};
    const VirtualSlots *slots = &program->vregs[reg_index(reg)];
    Ref ref = {slots->kind, (slots->parts + 1) / 2, .flags = slots->flags, .slot = slots->first};
    return ref_part(slots->parts == 1 ? ref_field(ref, 0, 2) : ref, subreg);
}

Reg program_register(const Program *program, const Ref *ref, unsigned *dword)
{
    bool vector = ref->kind == REF_VECTOR;
    uint32_t slot = ref->slot + *dword;
    *dword = 0;
    if (!vector && ref->kind != REF_SCALAR)
        return NO_REG;
    if (slot < (vector ? PHYSICAL_VECTORS : PHYSICAL_SCALARS))
        return REG_OF_DWORDS(slot + (vector ? DWORD_VGPR0 : 0), 1);
    for (unsigned index = 0; index < program->vreg_count; index++) {
        const VirtualSlots *slots = &program->vregs[index];
        if (slots->kind == ref->kind && slot - slots->first < (slots->parts + 1U) / 2) {
            *dword = slot - slots->first;
            return reg_of_index(index);
        }
    }
    return NO_REG;
}

void compile_place(Compiler *compiler, Reg reg, RefKind kind, unsigned dwords, unsigned flags)
{
    enum { NAME_GAP = 7 }; /* keeps the garbage of neighbouring tuples apart */
    uint32_t name = vreg_of(compiler->fn, reg)->number * NAME_GAP;
    compiler->program->keeps_fences = true;
    compiler->program->vregs[reg_index(reg)] = (VirtualSlots){
        compile_new_slots(compiler, kind, dwords, name).slot, kind, flags, 2 * dwords};
}

static void place_virtual(Compiler *compiler, Reg reg)
{
    Function *fn = compiler->fn;
    VirtualSlots *slots = &compiler->program->vregs[reg_index(reg)];
    if (slots->kind)
        return;
    bool boolean = reg_class(fn, reg) == CLASS_vreg_1;
    unsigned parts = boolean ? 2 : reg_parts(fn, reg);
    compile_place(compiler, reg, reg_banks(fn, reg) & BANK_VECTOR ? REF_VECTOR : REF_SCALAR,
                  (parts + 1) / 2, boolean ? REF_BOOLEAN : 0);
    slots->parts = parts;
}

static Ref register_ref(Compiler *compiler, const Operand *operand)
{
    Reg reg = operand->reg;
    if (compiler->given)
        return compiler->given[operand - compiler->mi->operands];
    if (reg_is_virtual(reg))
        place_virtual(compiler, reg);
    if (reg == REG_SRC_EXECZ || reg == REG_SRC_VCCZ || reg == REG_LDS_DIRECT)
        compile_refuse(compiler, "reads a special register that is not modelled");
    Ref ref = program_ref(compiler->program, reg, operand->subreg);
    bool undefined = !reg || operand->flags & REG_UNDEF;
    return compile_adapt(compiler, operand,
                         undefined && !operand_is_def(operand) ? ref_with(ref, REF_UNDEF) : ref);
}

uint64_t compile_symbol(Compiler *compiler, const Symbol *symbol)
{
    uint64_t address =
        library_address(compiler->program->library, symbol->name ? symbol->name : "");
    if (symbol->target_flags && strstr(symbol->target_flags, "gotp"))
        address = address_in(REGION_SYMBOL_TABLE, address_offset(address));
    return address + symbol->number;
}

/* S_GETPC gives zero, so the distance to a symbol is its address less that of the literal. */
static Ref symbol_ref(Compiler *compiler, const Symbol *symbol)
{
    const char *flags = symbol->target_flags ? symbol->target_flags : "";
    uint64_t value = compile_symbol(compiler, symbol);
    if (compiler->bytes_past_pc < LONGEST_PC_SEQUENCE &&
        (strstr(flags, "rel") || (!*flags && compiler->mi->opcode == OP_S_ADD_U32)))
        value -= compiler->bytes_past_pc + DWORD_BYTES;
    return ref_constant(g_str_has_suffix(flags, "-hi") ? value >> 32 : value);
}

static void *object_key(int64_t id, bool fixed)
{
    return GUINT_TO_POINTER(2 * (uint32_t)id + fixed);
}

static uint32_t add_object(Compiler *compiler, int64_t id, StackObject object)
{
    Program *program = compiler->program;
    object.id = id;
    g_array_append_val(program->objects, object);
    g_hash_table_insert(compiler->objects, object_key(id, object.fixed),
                        GUINT_TO_POINTER(program->objects->len));
    program->has_addressable_objects |= !object.fixed && !object.is_spill_slot;
    if (object.fixed && object.offset >= 0 && !object.is_spill_slot)
        program->argument_bytes =
            MAX(program->argument_bytes, MIN(object.offset + object.size, STACK_FRAME_ROOM / 2));
    return program->objects->len - 1;
}

static Ref object_ref(Compiler *compiler, const Symbol *symbol)
{
    uint32_t found = GPOINTER_TO_UINT(
        g_hash_table_lookup(compiler->objects, object_key(symbol->number, symbol->fixed)));
    StackObject unknown = {.size = UNKNOWN_OBJECT_SIZE, .alignment = DWORD_BYTES};
    if (!found && symbol->fixed)
        compile_refuse(compiler, "names a fixed stack object that is not declared");
    compiler->program->has_frame = false;
    return (Ref){REF_OBJECT, 1,
                 .slot = found ? found - 1 : add_object(compiler, symbol->number, unknown)};
}

void compile_read_frame(Compiler *compiler)
{
    Program *program = compiler->program;
    const FrameInfo *frame = frame_of(compiler->fn);
    program->frame_alignment = 1;
    program->has_dynamic_objects = frame->has_variable_sized;
    for (const FrameSlot *slot = frame->slots; slot < frame->slots + frame->count; slot++) {
        StackObject object = {.offset = slot->offset,
                              .local_offset = slot->local_offset,
                              .size = MIN(slot->size, LARGEST_OBJECT),
                              .alignment = MIN(slot->alignment, LARGEST_ALIGNMENT),
                              .fixed = slot->is_fixed,
                              .has_local_offset = slot->has_local_offset,
                              .is_spill_slot = slot->is_spill_slot};
        add_object(compiler, slot->id, object);
        if (!object.fixed)
            program->frame_alignment = MAX(program->frame_alignment, object.alignment);
    }
    const RegMask *preserved = conventions_owed(compiler->fn);
    program->preserved =
        preserved ? arena_copy(&program->arena, preserved, sizeof *preserved) : NULL;
    /* A function that turns out to name a stack object has no frame, whatever its header says. */
    program->has_frame = frame->knows_call_frames || !frame->is_described || preserved;
}

Ref compile_ref(Compiler *compiler, const Operand *operand)
{
    GArray *constants = compiler->program->constants;
    switch (operand->kind) {
    case OPERAND_REG: return register_ref(compiler, operand);
    case OPERAND_IMM:
        if (constants->len < MOST_CONSTANTS)
            g_array_append_val(constants, operand->imm);
        return ref_constant(operand->imm);
    case OPERAND_FRAME: return object_ref(compiler, operand->symbol);
    case OPERAND_SYMBOL: return symbol_ref(compiler, operand->symbol);
    default: compile_refuse(compiler, "has an operand that is not a value"); return (Ref){0};
    }
}

Ref compile_operand(Compiler *compiler, int index)
{
    const Instr *mi = compiler->mi;
    return index >= 0 && index < mi->count ? compile_ref(compiler, &mi->operands[index]) : (Ref){0};
}

Ref compile_named(Compiler *compiler, OperandName name)
{
    return compile_operand(compiler, opcode_operand_index(compiler->mi->opcode, name));
}

int64_t compile_field(const Compiler *compiler, OperandName name, int64_t fallback)
{
    const Operand *operand = instr_operand(compiler->mi, name);
    return operand && operand_is_imm(operand) ? operand->imm : fallback;
}

Ref compile_tied(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    for (int i = 1; i < mi->count; i++)
        if (operand_is_use(&mi->operands[i]) && instr_tied_def(mi, i) == 0)
            return compile_operand(compiler, i);
    return (Ref){0};
}

GArray *compile_implicits(Compiler *compiler, bool defs)
{
    GArray *refs = g_array_new(false, false, sizeof(Ref));
    FOR_OPERANDS (op, compiler->mi) {
        if (!operand_is_reg(op) || !op->reg || !(op->flags & REG_IMPLICIT) ||
            operand_is_def(op) != defs || reg_overlaps(op->reg, REG_EXEC) || op->reg == REG_MODE ||
            op->reg == REG_PRIVATE_RSRC_REG ||
            (op->reg == compiler->scratch_descriptor && instr_is(compiler->mi, IS_CALL)))
            continue;
        Ref ref = compile_ref(compiler, op);
        g_array_append_val(refs, ref);
    }
    return refs;
}
