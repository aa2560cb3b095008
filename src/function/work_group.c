#include "function/work_group.h"

#include "llvmir/attributes.h"
#include "llvmir/metadata.h"

WorkGroupSize work_group_size_of(const Function *fn)
{
    IrFunction function = ir_function_of(fn);
    CallingConv convention = ir_calling_convention(function);
    bool is_graphics = convention >= CC_VS && convention <= CC_PS;
    WorkGroupSize size = {.least = 1, .most = is_graphics ? fn->gpu.wave_size : LARGEST_WORK_GROUP};
    unsigned given[2];
    if (ir_attribute_numbers(function, "amdgpu-flat-work-group-size", given, 2) == 2 && given[0] &&
        given[0] <= given[1] && given[1] <= LARGEST_WORK_GROUP)
        size = (WorkGroupSize){.least = given[0], .most = given[1], .is_given = true};
    Span required = ir_attachment(function, "reqd_work_group_size");
    for (unsigned i = 0; span_length(required) && i < G_N_ELEMENTS(size.required); i++)
        size.required[i] = MIN(metadata_number(metadata_element(ir_module_of(fn), required, i)),
                               LARGEST_WORK_GROUP);
    return size;
}
