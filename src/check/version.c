#include "check/version.h"

#include <inttypes.h>

static Version *compile_version(Version start)
{
    Version *version = g_rc_box_dup(sizeof start, &start);
    Revision *present = version_visit(version);
    version->program = program_compile(version->fn, version->library);
    version->interface = interface_new(version->program);
    version->outline = outline_new(version->fn);
    history_visit(version->fn, present);
    return version;
}

Version *version_new(Function *fn, Revision *revision, Module **file)
{
    return compile_version((Version){fn, revision, file ? g_rc_box_acquire(file) : NULL,
                                     .library = library_new(fn->module)});
}

Version *version_beside(Version *sibling, Revision *revision)
{
    return compile_version((Version){sibling->fn, revision,
                                     sibling->file ? g_rc_box_acquire(sibling->file) : NULL,
                                     sibling->library, .lender = g_rc_box_acquire(sibling)});
}

static void clear_file(void *file)
{
    module_free(*(Module **)file);
}

void version_release_file(Module **file)
{
    g_rc_box_release_full(file, clear_file);
}

static void clear_version(void *data)
{
    Version *version = data;
    interface_free(version->interface);
    program_free(version->program);
    outline_free(version->outline);
    g_clear_pointer(&version->timing, timing_free);
    g_clear_pointer(&version->graph, value_graph_free);
    if (version->lender)
        version_release(version->lender);
    else
        library_free(version->library);
    g_clear_pointer(&version->file, version_release_file);
}

void version_release(Version *version)
{
    g_rc_box_release_full(version, clear_version);
}

Revision *version_visit(const Version *version)
{
    Revision *present = history_current(version->fn);
    /* A command that failed may have taken the state back out of the history. */
    if (history_revision(version->fn, version->revision->number) == version->revision)
        history_visit(version->fn, version->revision);
    return present;
}

const ValueGraph *version_graph(Version *version)
{
    if (!version->graph) {
        Revision *present = version_visit(version);
        version->graph = value_graph_new(version->fn);
        history_visit(version->fn, present);
    }
    return version->graph;
}

const Timing *version_timing(Version *version)
{
    if (!version->timing) {
        Revision *present = version_visit(version);
        version->timing = timing_new(version->fn);
        history_visit(version->fn, present);
    }
    return version->timing;
}

Label version_address(const Version *version, uint64_t address)
{
    uint64_t offset = address_offset(address), buffer = address_buffer(address);
    const char *symbol = library_name(version->library, address & ~low_bits(SYMBOL_SHIFT));
    int64_t distance = address - (buffer << BUFFER_SHIFT);
    if (symbol)
        return label_printf("@%s + %u", symbol, (unsigned)(address & low_bits(SYMBOL_SHIFT)));
    if (buffer && buffer <= version->interface->argument_count)
        return label_printf("argument %u's buffer %c %" PRId64, (unsigned)buffer - 1,
                            distance < 0 ? '-' : '+', ABS(distance));
    switch (address_region(address)) {
    case REGION_LOCAL: return label_printf("LDS address 0x%" PRIx64, offset);
    case REGION_PRIVATE: return label_printf("private address 0x%x", (uint32_t)address);
    case REGION_IMAGES: return label_printf("an image or export");
    default: return label_printf("address 0x%" PRIx64, address);
    }
}
