#include "llvmir/signature.h"
#include "wave/address.h"
#include "wave/program.h"

typedef struct LibrarySymbol {
    char *name;
    Program *program;
    GByteArray *initial_value;
    bool sought_program, sought_value;
} LibrarySymbol;

struct Library {
    Module *module;
    GHashTable *entries; /* by the hash of the name, which is also what decides its address */
};

static void entry_free(void *data)
{
    LibrarySymbol *entry = data;
    g_free(entry->name);
    g_clear_pointer(&entry->program, program_free);
    g_clear_pointer(&entry->initial_value, g_byte_array_unref);
    g_free(entry);
}

Library *library_new(Module *module)
{
    Library *library = g_new(Library, 1);
    *library = (Library){module, g_hash_table_new_full(NULL, NULL, NULL, entry_free)};
    return library;
}

void library_free(Library *library)
{
    g_hash_table_unref(library->entries);
    g_free(library);
}

static LibrarySymbol *entry_at(const Library *library, uint64_t address)
{
    uint32_t hash = address >> SYMBOL_SHIFT;
    if (address_region(address) != REGION_SYMBOLS)
        return NULL;
    return g_hash_table_lookup(library->entries, GUINT_TO_POINTER(hash));
}

uint64_t library_address(Library *library, const char *name)
{
    uint32_t hash = scramble_text(span_of(name));
    uint64_t address = address_in(REGION_SYMBOLS, (uint64_t)hash << SYMBOL_SHIFT);
    if (!entry_at(library, address)) {
        LibrarySymbol *entry = g_new0(LibrarySymbol, 1);
        entry->name = g_strdup(name);
        g_hash_table_insert(library->entries, GUINT_TO_POINTER(hash), entry);
    }
    return address;
}

const char *library_name(const Library *library, uint64_t address)
{
    const LibrarySymbol *entry = entry_at(library, address);
    return entry && !(address & low_bits(SYMBOL_SHIFT)) ? entry->name : NULL;
}

const Program *library_program(Library *library, const char *name)
{
    LibrarySymbol *entry = entry_at(library, library_address(library, name));
    if (!entry->sought_program) {
        Function *fn = library->module ? module_find(library->module, name) : NULL;
        entry->sought_program = true;
        entry->program = fn && fn->size ? program_compile(fn, library) : NULL;
    }
    return entry->program;
}

bool library_read(Library *library, uint64_t address, uint32_t *value)
{
    LibrarySymbol *entry = entry_at(library, address);
    if (!entry || !library->module)
        return false;
    if (!entry->sought_value)
        entry->initial_value = ir_initial_value(ir_module_in(library->module), entry->name);
    entry->sought_value = true;
    uint32_t offset = address & low_bits(SYMBOL_SHIFT);
    if (!entry->initial_value || offset + DWORD_BYTES > entry->initial_value->len)
        return false;
    memcpy(value, entry->initial_value->data + offset, DWORD_BYTES);
    *value = GUINT32_FROM_LE(*value);
    return true;
}
