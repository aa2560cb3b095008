/* A module's text is a list of entities (functions, variables and metadata nodes) that name one
 * another. A part is some functions with all that they reach, in the order of the module, and the
 * lines that are no entity: the target, types and attribute groups. Each part costs its own size.
 */
#include "llc/parts.h"

#include "llvmir/attributes.h"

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
    GHashTable *by_name; /* "@name" or "!7" */
    GPtrArray *common;   /* those that every part has */
    GPtrArray *members;  /* the others of the part that is being made */
    unsigned part;
    bool keeps_named_metadata;
} Cutter;

static void entity_free(void *entity)
{
    g_ptr_array_unref(((Entity *)entity)->needs);
    g_free(entity);
}

static void cutter_clear(Cutter *cutter)
{
    g_ptr_array_unref(cutter->entities);
    g_hash_table_unref(cutter->by_name);
    g_ptr_array_unref(cutter->common);
    g_ptr_array_unref(cutter->members);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cutter, cutter_clear)

static char *key_at(const char *sigil, const char *end)
{
    g_autofree char *name = ir_decode_name((Span){sigil + 1, end});
    return g_strdup_printf("%c%s", *sigil, name);
}

static Entity *add_entity(Cutter *cutter, Span text, const char *sigil)
{
    Entity *entity = g_new(Entity, 1);
    *entity = (Entity){.text = text, .needs = g_ptr_array_new()};
    g_ptr_array_add(cutter->entities, entity);
    if (sigil)
        g_hash_table_insert(cutter->by_name, key_at(sigil, text.end), entity);
    return entity;
}

/* Variables with no name are numbered in order, so none can be left out. Named metadata that is not
 * LLVM's own is read only for the assembly, and often lists every kernel. */
static void add_line(Cutter *cutter, Span line, GPtrArray *roots)
{
    if (!span_length(line) || *line.start == ';')
        return;
    bool is_numbered = g_ascii_isdigit(line.start[1]);
    bool is_global = *line.start == '@', is_node = *line.start == '!';
    if (is_node && !is_numbered && !span_starts(line, "!llvm.") && !cutter->keeps_named_metadata)
        return;
    Entity *entity = add_entity(cutter, line, is_global || is_node ? line.start : NULL);
    if (is_global ? is_numbered : !(is_node && is_numbered))
        g_ptr_array_add(roots, entity);
}

static void find_entities(Cutter *cutter, const IrModule *ir, GPtrArray *roots)
{
    const GPtrArray *functions = ir_functions(ir);
    Span rest = ir_text(ir);
    for (unsigned i = 0; i <= functions->len; i++) {
        const IrFunction *function = i < functions->len ? functions->pdata[i] : NULL;
        Span gap = {rest.start, function ? MAX(function->definition.start, rest.start) : rest.end};
        while (span_length(gap))
            add_line(cutter, span_trim(span_take_line(&gap)), roots);
        if (!function)
            break;
        Span body = ir_function_body(ir, *function), text = function->definition;
        const char *brace = body.end ? memchr(body.end, '}', rest.end - body.end) : NULL;
        rest.start = text.end = brace ? brace + 1 : text.end;
        add_entity(cutter, text, span_find(text, "@"))->function =
            function->is_declaration ? NULL : function;
    }
}

static bool is_plain_call(Span user, const char *sigil)
{
    const char *newline = memrchr(user.start, '\n', sigil - user.start);
    Span before = {newline ? newline : user.start, sigil};
    const char *after = sigil + strcspn(sigil, "(,)\n");
    return *after == '(' && span_find(before, "call ") && !span_find(before, "tail call ");
}

/* llc lets a local function clobber any register if all its uses are plain calls. So it needs one
 * of the other kind of user, if it has any. */
static void find_needs(const Cutter *cutter, Entity *entity)
{
    Span text = entity->text;
    for (const char *at = text.start; (at += strcspn(at, "@!\n")) < text.end && *at; at++) {
        if (*at == '\n' || (*at == '!' && !g_ascii_isdigit(at[1])))
            continue;
        g_autofree char *key = key_at(at, text.end);
        Entity *needed = g_hash_table_lookup(cutter->by_name, key);
        if (!needed || needed == entity)
            continue;
        g_ptr_array_add(entity->needs, needed);
        if (needed->function && !needed->has_odd_user && !is_plain_call(text, at) &&
            ir_has_local_linkage(*needed->function) &&
            ir_has_keyword(*needed->function, "norecurse")) {
            needed->has_odd_user = true;
            g_ptr_array_add(needed->needs, entity);
        }
    }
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
    g_auto(Cutter) cutter = {g_ptr_array_new_with_free_func(entity_free),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             g_ptr_array_new(),
                             g_ptr_array_new(),
                             1,
                             wanted};
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    find_entities(&cutter, ir, roots);
    for (unsigned i = 0; i < cutter.entities->len; i++)
        find_needs(&cutter, cutter.entities->pdata[i]);
    for (unsigned i = 0; i < roots->len; i++)
        add_reached(cutter.common, roots->pdata[i], UINT_MAX);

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

/* Nothing calls a kernel or a shader. What remains is LDS, which llc lays out for the whole module
 * once a callable function uses any, and the numbers that it gives to the formats of printf. */
Source *parts_isolate(const Source *module, const char *function)
{
    Span text = source_content(module);
    g_autoptr(IrModule) whole = ir_module_new(text);
    if (census_of(whole).callable &&
        (span_find(text, "addrspace(3) global") || span_find(text, "addrspace(3) constant")))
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
