/* Calls and returns. Their operands name whole registers, and the IR's signatures say which bytes
 * of those mean something and which hold pointers. */
#include "function/conventions.h"
#include "function/inputs.h"
#include "ir/memory_operand.h"
#include "llvmir/attributes.h"
#include "wave/compile/compile.h"

enum { RETURN_ADDRESS = 0x5eed };

static const void *keep_array(Compiler *compiler, const GArray *array, unsigned *count)
{
    *count = array->len;
    size_t size = array->len * g_array_get_element_size((GArray *)array);
    return size ? arena_copy(&compiler->program->arena, array->data, size) : NULL;
}

static bool is_scratch_descriptor(const Compiler *compiler, const CallSite *site, const Ref *ref)
{
    enum { IN_CHAIN = 48 };
    return compiler->program->stack_shift && ref->kind == REF_SCALAR &&
           ref->slot == DWORD_SGPR0 + (site->is_chain ? IN_CHAIN : 0U) && ref->dwords == 4;
}

#define FOR_PARTS(part, parts)                                                                     \
    for (const ArgumentPart *part = (const ArgumentPart *)(parts)->data,                           \
                            *end_ = part ? part + (parts)->len : NULL;                             \
         (part) != end_; (part)++)

static Ref register_of(const ArgumentPart *part, unsigned dwords)
{
    return compile_physical(REG_OF_DWORDS(part->at / DWORD_BYTES, dwords));
}

/* Leaves of each register only the bytes that a value is passed in. */
static void narrow(GArray *refs, const GArray *parts)
{
    uint8_t bytes[DWORD_COUNT] = {0};
    FOR_PARTS (part, parts)
        if (part->home == ARGUMENT_IN_REGISTER) {
            bool fills = !part->parameter || part->parameter->is_extended;
            uint8_t *known = &bytes[part->at / DWORD_BYTES];
            *known = MAX(*known, fills ? DWORD_BYTES : part->at % DWORD_BYTES + part->leaf.bytes);
        }
    for (unsigned i = 0; i < refs->len; i++) {
        Ref *ref = &g_array_index(refs, Ref, i);
        unsigned dword = ref->slot + (ref->kind == REF_VECTOR ? DWORD_VGPR0 : 0);
        bool is_physical = ref->kind == REF_VECTOR
                               ? ref->slot < PHYSICAL_VECTORS
                               : ref->kind == REF_SCALAR && ref->slot < PHYSICAL_SCALARS;
        if (is_physical && ref->dwords == 1 && !ref->bytes && bytes[dword] - 1U < DWORD_BYTES - 1)
            *ref = ref_field(*ref, 0, bytes[dword]);
    }
}

static bool find_space(const ArgumentPart *part, Space *space)
{
    int number = part->leaf.address_space;
    *space = number == ADDRSPACE_PRIVATE ? SPACE_PRIVATE
             : number == ADDRSPACE_LOCAL ? SPACE_LOCAL
                                         : SPACE_FLAT;
    return *space != SPACE_FLAT || number == ADDRSPACE_FLAT || number == ADDRSPACE_GLOBAL;
}

/* A callee that says anything of its effect on memory is not taken to have one. */
static void find_pointers(Compiler *compiler, CallSite *site, const IrFunction *callee,
                          const GArray *parts)
{
    g_autoptr(GArray) pointers = g_array_new(false, false, sizeof(PointerArgument));
    if (ir_has_keyword(*callee, "memory") || ir_has_keyword(*callee, "readnone") ||
        ir_has_keyword(*callee, "readonly"))
        return;
    FOR_PARTS (part, parts) {
        PointerArgument pointer = {.is_written = !part->parameter || !part->parameter->is_read_only,
                                   .argument = part->argument};
        if (part->home != ARGUMENT_IN_REGISTER || part->is_high ||
            !find_space(part, &pointer.space))
            continue;
        unsigned dwords = pointer.space == SPACE_FLAT ? 2 : 1;
        if (dwords > 1 && (part + 1 == end_ || part[1].at != part->at + DWORD_BYTES))
            continue;
        pointer.value = register_of(part, dwords);
        g_array_append_val(pointers, pointer);
    }
    site->pointers = keep_array(compiler, pointers, &site->pointer_count);
}

static void find_extended_results(Compiler *compiler, CallSite *site,
                                  const FunctionInputs *signature)
{
    g_autoptr(GArray) extended = g_array_new(false, false, sizeof(ExtendedResult));
    FOR_PARTS (part, signature->result_parts)
        if (signature->result.is_extended && part->leaf.bits < 32) {
            ExtendedResult result = {register_of(part, 1), part->leaf.bits,
                                     signature->result.is_signed};
            g_array_append_val(extended, result);
        }
    site->extended = keep_array(compiler, extended, &site->extended_count);
}

static void describe_arguments(Compiler *compiler, CallSite *site, const IrFunction *callee,
                               const GArray *arguments)
{
    g_autoptr(GArray) shown = g_array_new(false, false, sizeof(Ref));
    for (unsigned i = 0; i < arguments->len; i++)
        if (!is_scratch_descriptor(compiler, site, &g_array_index(arguments, Ref, i)))
            g_array_append_val(shown, g_array_index(arguments, Ref, i));
    g_autoptr(FunctionInputs) signature =
        callee ? function_inputs_of_callee(compiler->fn, *callee) : NULL;
    if (signature && signature->parameters) {
        narrow(shown, signature->parts);
        find_pointers(compiler, site, callee, signature->parts);
        find_extended_results(compiler, site, signature);
    }
    site->shown = keep_array(compiler, shown, &site->shown_count);
}

static bool has_barriers(const IrModule *ir)
{
    return ir_find_function(ir, "llvm.amdgcn.s.barrier") ||
           ir_find_function(ir, "llvm.amdgcn.s.barrier.signal");
}

static CallSite *call_site(Compiler *compiler, const GArray *arguments)
{
    g_autoptr(GArray) results = compile_implicits(compiler, true);
    CallSite *site = COMPILE_PAYLOAD(compiler, CallSite);
    FOR_OPERANDS (op, compiler->mi) {
        if (op->kind == OPERAND_SYMBOL)
            site->callee = op->symbol->name;
        /* A list of registers may have been cut short, as dumps do. */
        if (op->kind == OPERAND_REG_MASK &&
            (op->mask->name || span_starts(op->mask->text, "csr_"))) {
            RegMask mask = conventions_call_mask(compiler->fn, op->mask);
            site->mask = arena_copy(&compiler->program->arena, &mask, sizeof mask);
        }
    }
    site->results = keep_array(compiler, results, &site->result_count);
    site->is_tail = instr_is(compiler->mi, IS_RETURN);
    /* The graphics convention keeps s4, and passes its own arguments from there on. */
    site->has_special_inputs = !site->mask || !bitset_has(site->mask->preserved, DWORD_SGPR0 + 4);
    const IrFunction *callee =
        site->callee ? ir_find_function(ir_module_of(compiler->fn), site->callee) : NULL;
    CallingConv own = ir_calling_convention(ir_function_of(compiler->fn));
    site->is_chain = site->is_tail && calling_conv_is_shader(own);
    site->has_special_inputs &= !site->is_chain;
    compiler->program->synchronizes |=
        callee && !callee->is_declaration && has_barriers(ir_module_of(compiler->fn));
    describe_arguments(compiler, site, callee, arguments);
    return site;
}

static void emit_call(Compiler *compiler, Ref address)
{
    g_autoptr(GArray) in = compile_implicits(compiler, false);
    const CallSite *site = call_site(compiler, in);
    g_array_prepend_val(in, address);
    compile_step(compiler, run_call, (Ref){0}, (Ref *)in->data, in->len)->call = site;
}

void compile_call(Compiler *compiler)
{
    int defs = opcode_def_count(compiler->mi->opcode);
    emit_call(compiler, compile_operand(compiler, defs));
    if (defs)
        compile_copy(compiler, compile_operand(compiler, 0),
                     ref_with(ref_constant(RETURN_ADDRESS), REF_UNDEF));
}

/* The form for dynamic VGPRs calls the same way, as their allocation is taken to succeed. */
void compile_chain_call(Compiler *compiler)
{
    enum { EXEC_OPERAND = 3 };
    compile_copy(compiler, compile_exec(compiler), compile_operand(compiler, EXEC_OPERAND));
    emit_call(compiler, compile_operand(compiler, 0));
}

static void emit_return(Compiler *compiler, GArray *results)
{
    narrow(results, function_inputs_of(compiler->fn)->result_parts);
    compile_step(compiler, run_return, (Ref){0}, (Ref *)results->data, results->len)->words =
        "the end";
}

void compile_return(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    g_autoptr(GArray) results = compile_implicits(compiler, false);
    for (int i = instr_explicit_count(mi); mi->opcode == OP_SI_RETURN_TO_EPILOG && i-- > 0;) {
        Ref result = compile_operand(compiler, i);
        g_array_prepend_val(results, result);
    }
    emit_return(compiler, results);
}

bool compile_fall_into_epilog(Compiler *compiler)
{
    g_autoptr(GArray) results = g_array_new(false, false, sizeof(Ref));
    if (!calling_conv_is_shader(ir_calling_convention(ir_function_of(compiler->fn))))
        return false;
    FOR_PARTS (part, function_inputs_of(compiler->fn)->result_parts)
        if (part->at % DWORD_BYTES == 0)
            g_array_append_vals(results, (Ref[]){register_of(part, 1)}, 1);
    if (results->len)
        emit_return(compiler, results);
    return results->len;
}

void compile_leave_whole_wave(Compiler *compiler)
{
    compile_copy(compiler, compile_exec(compiler), compile_operand(compiler, 0));
    if (instr_is(compiler->mi, IS_CALL))
        emit_call(compiler, compile_operand(compiler, 1));
    else
        compile_return(compiler);
}
