/* A location is a DILocation node of the IR module. A dump also spells each one out in a comment,
 * which is trusted first: a log has no IR, and a compile can renumber the nodes after it has
 * printed a function. The node then adds only what the comment lacks, if the two agree. */
#include "function/source_loc.h"

#include "base/limits.h"
#include "ir/cache.h"
#include "ir/debug_loc.h"
#include "ir/tokens.h"
#include "llvmir/metadata.h"

#include <stdlib.h>

typedef struct SourceListing {
    Source *source; /* NULL if it cannot be read */
    GArray *lines;  /* of Span */
} SourceListing;

typedef struct SourceLocs {
    GHashTable *by_node;  /* its text -> SourceLoc, or NULL */
    GHashTable *listings; /* a file's name -> SourceListing */
    GStringChunk *names;
    Arena arena;
} SourceLocs;

static void free_listing(void *value)
{
    SourceListing *listing = value;
    g_clear_pointer(&listing->source, source_unref);
    g_array_unref(listing->lines);
    g_free(listing);
}

static void *make_locs(Function *fn G_GNUC_UNUSED)
{
    SourceLocs *locs = g_new0(SourceLocs, 1);
    locs->by_node = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    locs->listings = g_hash_table_new_full(NULL, NULL, NULL, free_listing);
    locs->names = g_string_chunk_new(256);
    return locs;
}

static void free_locs(void *value)
{
    SourceLocs *locs = value;
    g_hash_table_unref(locs->by_node);
    g_hash_table_unref(locs->listings);
    g_string_chunk_free(locs->names);
    arena_free(&locs->arena);
    g_free(locs);
}

static SourceLocs *locs_of(Function *fn)
{
    static const CacheKind kind = {make_locs, free_locs, cache_always_holds};
    return cache_get(fn, &kind);
}

/* Equal names get the same pointer. */
static const char *intern(SourceLocs *locs, Span text)
{
    g_autofree char *name =
        span_starts(text, "\"") ? ir_decode_name(text) : g_strndup(text.start, span_length(text));
    return g_string_chunk_insert_const(locs->names, name ? name : "");
}

static Span subprogram_around(IrModule *ir, Span scope)
{
    for (unsigned depth = 0; span_length(scope) && depth < LIMIT_NESTING; depth++) {
        if (span_is(metadata_kind(ir, scope), "DISubprogram"))
            return scope;
        scope = metadata_field(ir, scope, "scope");
    }
    return (Span){0};
}

static SourceLoc *read_node(SourceLocs *locs, IrModule *ir, Span node, unsigned depth)
{
    if (depth == LIMIT_NESTING || !span_is(metadata_kind(ir, node), "DILocation"))
        return NULL;
    Span scope = metadata_field(ir, node, "scope"), file = metadata_field(ir, scope, "file");
    Span subprogram = subprogram_around(ir, scope);
    SourceLoc *loc = ARENA_NEW(&locs->arena, SourceLoc, 1);
    *loc = (SourceLoc){
        .file = intern(locs, metadata_field(ir, file, "filename")),
        .directory = intern(locs, metadata_field(ir, file, "directory")),
        .md5 = intern(locs, span_is(metadata_field(ir, file, "checksumkind"), "CSK_MD5")
                                ? metadata_field(ir, file, "checksum")
                                : (Span){0}),
        .function = intern(locs, metadata_field(ir, subprogram, "name")),
        .subprogram = subprogram,
        .line = metadata_number(metadata_field(ir, node, "line")),
        .column = metadata_number(metadata_field(ir, node, "column")),
        .inlined_at = read_node(locs, ir, metadata_field(ir, node, "inlinedAt"), depth + 1),
    };
    return loc;
}

static bool take_last_number(Span *text, unsigned *number)
{
    const char *digits = text->end;
    while (digits > text->start && g_ascii_isdigit(digits[-1]))
        digits--;
    if (digits == text->end || digits == text->start || digits[-1] != ':')
        return false;
    *number = strtoul(digits, NULL, 10);
    text->end = digits - 1;
    return true;
}

/* "a.cl:38:16 @[ a.cl:13 ]" */
static SourceLoc *read_comment(SourceLocs *locs, Span text, unsigned depth)
{
    const char *opener = span_find(text, " @[ ");
    Span own = {text.start, opener ? opener : text.end};
    SourceLoc loc = {.directory = "", .md5 = "", .function = ""};
    if (depth == LIMIT_NESTING || !take_last_number(&own, &loc.line))
        return NULL;
    unsigned last = loc.line;
    loc.column = take_last_number(&own, &loc.line) ? last : 0;
    loc.file = intern(locs, own);
    if (opener) {
        Span call = {opener + strlen(" @[ "), text.end};
        span_take_suffix(&call, " ]");
        loc.inlined_at = read_comment(locs, call, depth + 1);
    }
    return arena_copy(&locs->arena, &loc, sizeof loc);
}

bool source_loc_same_line(const SourceLoc *a, const SourceLoc *b)
{
    for (; a && b && a != b; a = a->inlined_at, b = b->inlined_at)
        if (a->line != b->line || !g_str_equal(a->file, b->file))
            return false;
    return a == b;
}

/* clang compiles an OpenCL kernel as a stub into which it inlines the real body. */
static void drop_kernel_stub(SourceLoc *loc)
{
    for (; loc && loc->inlined_at; loc = (SourceLoc *)loc->inlined_at) {
        Span body = span_of(loc->function);
        span_take_prefix(&body, "__clang_ocl_kern_imp_");
        const SourceLoc *stub = loc->inlined_at;
        if (!stub->inlined_at && span_length(body) && span_is(body, stub->function)) {
            loc->function = stub->function;
            loc->inlined_at = NULL;
        }
    }
}

static const SourceLoc *find_loc(Function *fn, const Instr *mi)
{
    Span node = debug_loc_node(mi);
    if (!span_length(node))
        return NULL;
    SourceLocs *locs = locs_of(fn);
    void *known;
    if (g_hash_table_lookup_extended(locs->by_node, node.start, NULL, &known))
        return known;
    const char *comment = debug_loc_comment(fn, node);
    SourceLoc *printed = comment ? read_comment(locs, span_of(comment), 0) : NULL;
    SourceLoc *loc = read_node(locs, ir_module_of(fn), node, 0);
    if (printed && !(source_loc_same_line(loc, printed) && loc->column == printed->column))
        loc = printed;
    drop_kernel_stub(loc);
    g_hash_table_insert(locs->by_node, g_strdup(node.start), loc);
    return loc;
}

const SourceLoc *source_loc_of(Function *fn, const Instr *mi)
{
    const SourceLoc *loc = find_loc(fn, mi);
    return loc && loc->line ? loc : NULL;
}

unsigned source_loc_inline_depth(Function *fn, const Instr *mi)
{
    unsigned depth = 0;
    for (const SourceLoc *loc = find_loc(fn, mi); loc && loc->inlined_at; loc = loc->inlined_at)
        depth++;
    return depth;
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

Label source_loc_label(const SourceLoc *loc)
{
    return label_printf("%s:%u", last_part(loc->file), loc->line);
}

Label source_loc_chain_label(const SourceLoc *loc)
{
    Label label = source_loc_label(loc);
    while ((loc = loc->inlined_at))
        if (loc->line)
            label = label_printf("%s < %s", label.text, source_loc_label(loc).text);
    return label;
}

/* The lines of a file that has been edited since would be the wrong ones. */
static bool is_as_compiled(const Source *source, const SourceLoc *loc)
{
    g_autofree char *md5 = g_compute_checksum_for_string(G_CHECKSUM_MD5, source->text.start,
                                                         (gssize)span_length(source->text));
    return !*loc->md5 || g_ascii_strcasecmp(md5, loc->md5) == 0;
}

/* Only a regular file, since the name comes from the input and a pipe would never end. */
static Source *read_source(const Function *fn, const SourceLoc *loc)
{
    g_autofree char *beside = g_path_get_dirname(fn->module ? fn->module->source->name : ".");
    const char *const places[][2] = {
        {g_path_is_absolute(loc->file) ? "/" : loc->directory, loc->file},
        {beside, loc->file},
        {beside, last_part(loc->file)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path =
            g_build_filename(*places[i][0] ? places[i][0] : ".", places[i][1], NULL);
        g_autoptr(Source) source =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ? source_read(path, NULL) : NULL;
        if (source && is_as_compiled(source, loc))
            return g_steal_pointer(&source);
    }
    return NULL;
}

Span source_loc_line(Function *fn, const SourceLoc *loc)
{
    GHashTable *listings = locs_of(fn)->listings;
    SourceListing *listing = g_hash_table_lookup(listings, loc->file);
    if (!listing) {
        listing = g_new(SourceListing, 1);
        *listing = (SourceListing){read_source(fn, loc), g_array_new(false, false, sizeof(Span))};
        for (Span rest = listing->source ? source_content(listing->source) : (Span){0};
             span_length(rest);) {
            Span line = span_take_line(&rest);
            g_array_append_val(listing->lines, line);
        }
        g_hash_table_insert(listings, (char *)loc->file, listing);
    }
    return loc->line - 1 < listing->lines->len ? g_array_index(listing->lines, Span, loc->line - 1)
                                               : span_of("");
}

Span source_loc_text(Function *fn, const SourceLoc *loc)
{
    return span_trim(source_loc_line(fn, loc));
}

static bool path_ends_with(const char *path, const char *end)
{
    Span rest = span_of(path);
    return span_take_suffix(&rest, end) && (!span_length(rest) || span_ends(rest, "/"));
}

bool source_loc_is_at(const SourceLoc *loc, const char *file, unsigned line)
{
    for (; loc; loc = loc->inlined_at)
        if (loc->line == line &&
            (path_ends_with(loc->file, file) || path_ends_with(file, loc->file)))
            return true;
    return false;
}

Instr *source_loc_find(Function *fn, const char *file, unsigned line)
{
    FOR_ALL_INSTRS (mi, fn)
        if (!instr_is_debug(mi) && source_loc_is_at(find_loc(fn, mi), file, line))
            return mi;
    return NULL;
}

const char *source_variable_name(Function *fn, const char *node)
{
    Span name = span_starts(span_of(node), "!\"")
                    ? span_of(node + 1)
                    : metadata_field(ir_module_of(fn), span_of(node), "name");
    return span_starts(name, "\"") ? intern(locs_of(fn), name) : NULL;
}
