#include "text/producer.h"

#include "ir/cache.h"

#include <stdlib.h>

#define COMMENT "# Compiled by LLVM "

static void *make_version(Function *fn G_GNUC_UNUSED)
{
    return g_new0(unsigned, 1);
}

static const CacheKind version_kind = {make_version, g_free, cache_always_holds};

void producer_set(Function *fn, unsigned version)
{
    *(unsigned *)cache_get(fn, &version_kind) = version;
}

static unsigned version_in_document(const Function *fn)
{
    if (!fn->document.start)
        return 0;
    Span before_keys = {fn->document.start, fn->header_as_read->sections[0].text.start};
    const char *comment = span_find(before_keys, COMMENT);
    return comment ? strtoul(comment + strlen(COMMENT), NULL, 10) : 0;
}

unsigned producer_version(const Function *fn)
{
    const unsigned *version = cache_peek(fn, &version_kind);
    return version && *version ? *version : version_in_document(fn);
}

void producer_write(GString *out, const Function *fn, const char *newline)
{
    if (producer_version(fn) && !version_in_document(fn))
        g_string_append_printf(out, COMMENT "%u%s", producer_version(fn), newline);
}
