/* Target facts: GPUs, opcodes and classes. */
#include "function/occupancy.h"
#include "script/bind/bind.h"

typedef struct GpuHandle {
    Handle handle;
    Gpu gpu;
} GpuHandle;

static const struct {
    const char *name;
    OpcodeFlags flag;
} opcode_kinds[] = {
    {"terminator", IS_TERMINATOR},
    {"branch", IS_BRANCH},
    {"return", IS_RETURN},
    {"call", IS_CALL},
    {"load", IS_LOADS},
    {"store", IS_STORES},
    {"atomic", IS_ATOMIC},
    {"side_effects", IS_SIDE_EFFECTS},
    {"variadic", IS_VARIADIC},
    {"commutable", IS_COMMUTABLE},
    {"move_immediate", IS_MOVE_IMMEDIATE},
    {"compare", IS_COMPARE},
    {"convergent", IS_CONVERGENT},
    {"meta", IS_META},
    {"generic", IS_GENERIC},
    {"salu", IS_SALU},
    {"valu", IS_VALU},
    {"vop3", IS_VOP3},
    {"packed", IS_PACKED},
    {"sdwa", IS_SDWA},
    {"dpp", IS_DPP},
    {"matrix", IS_MAI | IS_WMMA},
    {"smem", IS_SMEM},
    {"buffer", IS_MUBUF | IS_MTBUF},
    {"image", IS_IMAGE},
    {"flat", IS_FLAT},
    {"global", IS_GLOBAL},
    {"scratch", IS_SCRATCH},
    {"ds", IS_DS},
    {"export", IS_EXPORT},
    {"spill", IS_SPILL},
};

/* From TYPE_I16 on. */
static const char *const type_names[] = {
    "i16",
    "i32",
    "i64",
    "f16",
    "bf16",
    "f32",
    "f64",
    "v2i16",
    "v2f16",
    "v2f16_splat",
    "v2f16_no_inline",
    "v2bf16",
    "v2i32",
    "v2f32",
    NULL,
};
_Static_assert(G_N_ELEMENTS(type_names) == TYPE_V2F32 + 1, "a value type has no name");

const char *value_type_name(ValueType type)
{
    return type == TYPE_NONE ? NULL : type_names[type - TYPE_I16];
}

OpcodeFlags check_opcode_flag(lua_State *lua, int index)
{
    const char *name = luaL_checkstring(lua, index), *best = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(opcode_kinds); i++) {
        if (strcmp(opcode_kinds[i].name, name) == 0)
            return opcode_kinds[i].flag;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(opcode_kinds); i++)
        diag_consider(&best, name, opcode_kinds[i].name);
    interpreter_fail(lua, "'%s' is no kind of opcode%s", name, diag_suggestion(best).text);
}

RegClass check_class(lua_State *lua, int index)
{
    const char *name = luaL_checkstring(lua, index);
    RegClass rc = class_intern(span_of(name));
    if (!class_is_known(rc))
        interpreter_fail(lua, "there is no register class '%s'", name);
    return rc;
}

int push_gpu(lua_State *lua, const Gpu *gpu)
{
    GpuHandle *self = handle_new(lua, &gpu_type, NULL, NULL);
    self->gpu = *gpu;
    return 1;
}

static const Gpu *check_gpu(lua_State *lua)
{
    return &((GpuHandle *)handle_check(lua, 1, &gpu_type))->gpu;
}

static int get_name(lua_State *lua)
{
    return return_string(lua, check_gpu(lua)->name);
}

static int get_generation(lua_State *lua)
{
    return return_integer(lua, check_gpu(lua)->generation);
}

static int get_wave_size(lua_State *lua)
{
    return return_integer(lua, check_gpu(lua)->wave_size);
}

static int get_max_waves(lua_State *lua)
{
    return return_integer(lua, check_gpu(lua)->max_waves);
}

static int has_feature(lua_State *lua)
{
    const Gpu *gpu = check_gpu(lua);
    const char *name = luaL_checkstring(lua, 2), *best = NULL;
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (strcmp(feature_name(feature), name) == 0)
            return return_boolean(lua, gpu_has(gpu, feature));
    }
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
        diag_consider(&best, name, feature_name(feature));
    interpreter_fail(lua, "there is no feature '%s'%s", name, diag_suggestion(best).text);
}

static int encodes(lua_State *lua)
{
    const Gpu *gpu = check_gpu(lua);
    Opcode opcode = opcode_find(span_of(luaL_checkstring(lua, 2)));
    return return_boolean(lua, opcode && opcode_exists_on(opcode, gpu));
}

static int is_inline(lua_State *lua)
{
    const Gpu *gpu = check_gpu(lua);
    lua_Integer value = luaL_checkinteger(lua, 2);
    ValueType type = TYPE_I16 + luaL_checkoption(lua, 3, "i32", type_names);
    return return_boolean(lua, legal_inline_constant(gpu, type, value));
}

static unsigned check_register_count(lua_State *lua, int index, const char *bank)
{
    lua_getfield(lua, index, bank);
    lua_Integer count = luaL_optinteger(lua, -1, 0);
    return CLAMP(count, 0, G_MAXUINT16);
}

Pressure check_pressure(lua_State *lua, int index)
{
    luaL_checktype(lua, index, LUA_TTABLE);
    return (Pressure){check_register_count(lua, index, "sgpr"),
                      check_register_count(lua, index, "vgpr"),
                      check_register_count(lua, index, "agpr")};
}

static int find_occupancy(lua_State *lua)
{
    const Gpu *gpu = check_gpu(lua);
    Pressure used = check_pressure(lua, 2);
    return return_integer(lua, occupancy_by_registers(gpu, used.sgprs, used.vgprs, used.agprs));
}

static void push_operand_facts(lua_State *lua, Opcode opcode, int index, const Gpu *gpu)
{
    static const char *const takes[] = {
        [TAKES_ANY] = "any",     [TAKES_IMMEDIATE] = "immediate", [TAKES_REGISTER] = "register",
        [TAKES_BLOCK] = "block", [TAKES_LITERAL] = "literal",     [TAKES_INLINE] = "inline",
        [TAKES_KIMM] = "kimm",
    };
    const OperandInfo *info = opcode_operand(opcode, index);
    RegClass rc = opcode_operand_class(opcode, index, gpu);
    lua_newtable(lua);
    field_set_string(lua, "name", operand_name_text(info->name));
    field_set_string(lua, "takes", takes[info->takes]);
    field_set_string(lua, "type", value_type_name(info->type));
    field_set_string(lua, "class", rc ? class_name(rc) : NULL);
    field_set_boolean(lua, "is_def", index < opcode_def_count(opcode));
    if (info->tied_to >= 0)
        field_set_integer(lua, "tied_to", info->tied_to + 1);
}

static void set_register_names(lua_State *lua, const char *key, const Reg *regs, int count)
{
    list_new(lua, count);
    for (int i = 0; i < count; i++) {
        lua_pushstring(lua, phys_label(regs[i]).text);
        list_append(lua);
    }
    lua_setfield(lua, -2, key);
}

static void set_form(lua_State *lua, const char *key, Opcode opcode, OpcodeForm form)
{
    Opcode other = opcode_form(opcode, form);
    field_set_string(lua, key, other ? opcode_name(other) : NULL);
}

static void set_kinds(lua_State *lua, Opcode opcode)
{
    lua_newtable(lua);
    for (size_t i = 0; i < G_N_ELEMENTS(opcode_kinds); i++) {
        if (opcode_is(opcode, opcode_kinds[i].flag))
            field_set_boolean(lua, opcode_kinds[i].name, true);
    }
    lua_setfield(lua, -2, "is");
}

static int describe_opcode(lua_State *lua)
{
    const Gpu *gpu = check_gpu(lua);
    Opcode opcode = opcode_find(span_of(luaL_checkstring(lua, 2)));
    if (!opcode)
        return return_nil(lua);
    lua_newtable(lua);
    field_set_string(lua, "name", opcode_name(opcode));
    set_kinds(lua, opcode);
    set_form(lua, "e32", opcode, FORM_E32);
    set_form(lua, "e64", opcode, FORM_E64);
    set_form(lua, "commuted", opcode, FORM_COMMUTED);

    list_new(lua, opcode_operand_count(opcode));
    for (int i = 0; i < opcode_operand_count(opcode); i++) {
        push_operand_facts(lua, opcode, i, gpu);
        list_append(lua);
    }
    lua_setfield(lua, -2, "operands");

    const Implicits *implicits = opcode_implicits(opcode);
    set_register_names(lua, "implicit_defs", implicits->regs, implicits->def_count);
    set_register_names(lua, "implicit_uses", implicits->regs + implicits->def_count,
                       implicits->use_count);
    return 1;
}

const HandleType gpu_type = {
    .kind = HANDLE_GPU,
    .size = sizeof(GpuHandle),
    .name = "a GPU",
    .properties = (const luaL_Reg[]){{"name", get_name},
                                     {"generation", get_generation},
                                     {"wave_size", get_wave_size},
                                     {"max_waves", get_max_waves},
                                     {NULL, NULL}},
    .methods = (const luaL_Reg[]){{"has", has_feature},
                                  {"encodes", encodes},
                                  {"is_inline", is_inline},
                                  {"occupancy", find_occupancy},
                                  {"opcode", describe_opcode},
                                  {NULL, NULL}},
    .metamethods = (const luaL_Reg[]){{"__tostring", get_name}, {NULL, NULL}},
};

static int find_gpu(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);
    Gpu gpu;
    if (!gpu_init(&gpu, name))
        interpreter_fail(lua, "there is no GPU '%s'", name);
    gpu_apply_features(&gpu, luaL_optstring(lua, 2, ""));
    return push_gpu(lua, &gpu);
}

const luaL_Reg target_functions[] = {{"gpu", find_gpu}, {NULL, NULL}};
