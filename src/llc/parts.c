/* A part is some functions with all the entities that they reach, in the order of the module, and
 * those that every module needs, such as the target and the types. Making a part costs only its own
 * size. */
#include "llc/parts.h"

#include "llvmir/attributes.h"
#include "llvmir/entities.h"

enum { PART_COST = 2000 }; /* about what it costs to start llc twice */

typedef struct Entity {
    Span text;
    const IrFunction *function; /* if it is the definition of one */
    GPtrArray *needs;
    unsigned part; /* 1 + the last part that has it; UINT_MAX if all do */
    bool is_owned, has_odd_user;
} Entity;

typedef struct Cutter {
    GPtrArray *entities; /* in order */
    GPtrArray *common;   /* those that every part has */
    GPtrArray *members;  /* the others of the part that is being made */
    unsigned part;
} Cutter;

static void entity_free(void *entity)
{
    g_ptr_array_unref(((Entity *)entity)->needs);
    g_free(entity);
}

static void cutter_clear(Cutter *cutter)
{
    g_ptr_array_unref(cutter->entities);
    g_ptr_array_unref(cutter->common);
    g_ptr_array_unref(cutter->members);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cutter, cutter_clear)

/* llc lets a local function clobber any register if all its uses are plain calls. So it needs one
 * of the other kind of user, if it has any. */
static void add_need(Entity *user, Entity *needed, bool is_plain_call)
{
    g_ptr_array_add(user->needs, needed);
    if (needed->function && !needed->has_odd_user && !is_plain_call &&
        ir_has_local_linkage(*needed->function) && ir_has_keyword(*needed->function, "norecurse")) {
        needed->has_odd_user = true;
        g_ptr_array_add(needed->needs, user);
    }
}

static void link_entities(GPtrArray *entities, const GArray *scanned)
{
    for (unsigned i = 0; i < scanned->len; i++) {
        const IrEntity *original = &g_array_index(scanned, IrEntity, i);
        Entity entity = {original->text, original->function, .needs = g_ptr_array_new()};
        g_ptr_array_add(entities, g_memdup2(&entity, sizeof entity));
    }
    for (unsigned i = 0; i < scanned->len; i++) {
        const GArray *references = g_array_index(scanned, IrEntity, i).references;
        for (unsigned k = 0; k < references->len; k++) {
            IrReference reference = g_array_index(references, IrReference, k);
            add_need(entities->pdata[i], entities->pdata[reference.entity],
                     reference.is_plain_call);
        }
    }
}

/* Variables with no name are numbered in order, so none can be left out. Named metadata that is not
 * LLVM's own is read only for the assembly, and often lists every kernel. */
static bool is_in_every_part(IrEntityKind kind, bool for_assembly)
{
    return kind == ENTITY_OTHER || kind == ENTITY_UNNAMED_GLOBAL || kind == ENTITY_LLVM_METADATA ||
           (kind == ENTITY_OTHER_METADATA && for_assembly);
}

static void add_reached(GPtrArray *members, Entity *root, unsigned part)
{
    if (root->part >= part)
        return;
    root->part = part;
    g_ptr_array_add(members, root);
    for (unsigned i = members->len - 1; i < members->len; i++) {
        const GPtrArray *needs = ((Entity *)members->pdata[i])->needs;
        for (unsigned k = 0; k < needs->len; k++) {
            Entity *needed = needs->pdata[k];
            if (needed->part < part)
                g_ptr_array_add(members, needed);
            needed->part = MAX(needed->part, part);
        }
    }
}

static int by_position(const void *a, const void *b)
{
    const char *first = (*(Entity **)a)->text.start, *second = (*(Entity **)b)->text.start;
    return (first > second) - (first < second);
}

static ModulePart finish_part(Cutter *cutter, const char *name, GHashTable *wanted)
{
    ModulePart part = {.names = g_ptr_array_new_with_free_func(g_free)};
    GString *text = g_string_new(NULL);
    g_ptr_array_extend(cutter->members, cutter->common, NULL, NULL);
    g_ptr_array_sort(cutter->members, by_position);
    for (unsigned i = 0; i < cutter->members->len; i++) {
        Entity *entity = cutter->members->pdata[i];
        g_string_append_c(span_append(text, entity->text), '\n');
        if (entity->function && !entity->is_owned &&
            (!wanted || g_hash_table_contains(wanted, entity->function->name)))
            g_ptr_array_add(part.names, g_strdup(entity->function->name));
        entity->is_owned = true;
    }
    size_t length = text->len;
    part.text = source_take(name, g_string_free(text, false), length);
    g_ptr_array_set_size(cutter->members, 0);
    cutter->part++;
    return part;
}

/* Functions that an earlier part had are compiled again, so they must not be most of it. */
static bool is_full(const Cutter *cutter)
{
    size_t functions = 0, own_functions = 0, bytes = 0, own_bytes = 0;
    for (unsigned i = 0; i < cutter->members->len; i++) {
        const Entity *entity = cutter->members->pdata[i];
        size_t length = entity->function ? span_length(entity->text) : 0;
        functions += length > 0;
        bytes += length;
        own_functions += length > 0 && !entity->is_owned;
        own_bytes += entity->is_owned ? 0 : length;
    }
    size_t cost = parts_dump_cost(own_functions, functions, bytes);
    return cost > PART_COST && cost > (bytes - own_bytes) / 100;
}

static void clear_part(void *data)
{
    ModulePart *part = data;
    source_unref(part->text);
    g_ptr_array_unref(part->names);
}

GArray *parts_cut(const Source *module, Span text, GHashTable *wanted)
{
    g_autoptr(IrModule) ir = ir_module_new(text);
    g_autoptr(GArray) scanned = ir_entities(ir);
    g_auto(Cutter) cutter = {g_ptr_array_new_with_free_func(entity_free), g_ptr_array_new(),
                             g_ptr_array_new(), 1};
    link_entities(cutter.entities, scanned);
    for (unsigned i = 0; i < scanned->len; i++)
        if (is_in_every_part(g_array_index(scanned, IrEntity, i).kind, wanted))
            add_reached(cutter.common, cutter.entities->pdata[i], UINT_MAX);

    GArray *parts = g_array_new(false, false, sizeof(ModulePart));
    g_array_set_clear_func(parts, clear_part);
    for (unsigned i = 0; i <= cutter.entities->len; i++) {
        Entity *entity = i < cutter.entities->len ? cutter.entities->pdata[i] : NULL;
        /* llc compiles a local function only if something reaches it. */
        bool is_root = entity && entity->function && !entity->is_owned &&
                       (wanted ? g_hash_table_contains(wanted, entity->function->name)
                               : !ir_has_local_linkage(*entity->function));
        if (is_root)
            add_reached(cutter.members, entity, cutter.part);
        if (entity ? is_root && is_full(&cutter) : cutter.members->len > 0) {
            ModulePart part = finish_part(&cutter, module->name, wanted);
            g_array_append_val(parts, part);
        }
    }
    return parts;
}

typedef struct Census {
    unsigned definitions, callable;
} Census;

static Census census_of(const IrModule *ir)
{
    Census census = {0};
    const GPtrArray *functions = ir_functions(ir);
    for (unsigned i = 0; i < functions->len; i++) {
        const IrFunction *function = functions->pdata[i];
        census.definitions += !function->is_declaration;
        census.callable +=
            !function->is_declaration && !calling_conv_is_entry(ir_calling_convention(*function));
    }
    return census;
}

static bool has_lds(const IrModule *ir)
{
    g_autoptr(GArray) entities = ir_entities(ir);
    for (unsigned i = 0; i < entities->len; i++)
        if (ir_entity_is_lds(&g_array_index(entities, IrEntity, i)))
            return true;
    return false;
}

/* Nothing calls a kernel or a shader. What remains is LDS, which llc lays out for the whole module
 * once a callable function uses any, and the numbers that it gives to the formats of printf. */
Source *parts_isolate(const Source *module, const char *function)
{
    Span text = source_content(module);
    g_autoptr(IrModule) whole = ir_module_new(text);
    if (census_of(whole).callable && has_lds(whole))
        return NULL;
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(wanted, (char *)function);
    g_autoptr(GArray) parts = parts_cut(module, text, wanted);
    Source *part = parts->len == 1 ? g_array_index(parts, ModulePart, 0).text : NULL;
    g_autoptr(IrModule) ir = ir_module_new(part ? part->text : (Span){0});
    Census census = census_of(ir);
    bool is_alone = census.definitions == 1 && !census.callable && !ir_find_function(ir, "printf");
    return is_alone ? source_ref(part) : NULL;
}
