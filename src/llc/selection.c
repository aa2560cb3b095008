#include "llc/selection.h"

#include "text/document.h"
#include "text/unnamed.h"
#include "text/yaml.h"

#include <stdlib.h>

static Span section_text(const Document *document, const char *key)
{
    const Section *section = document_section(document, key);
    return section ? section->text : span_of("");
}

static void add_function(Selection *selection, const Document *document)
{
    json_auto_t *name = yaml_value_of(section_text(document, "name"));
    const char *text = json_is_string(name) ? json_string_value(name) : "";
    unsigned order = selection->functions->len;
    Selected *selected = g_new(Selected, 1);
    *selected = (Selected){
        g_strdup(!*text && selection_find(selection, "") ? unnamed_label(order).text : text), order,
        document->text, section_text(document, "machineFunctionInfo"),
        section_text(document, "body")};
    g_ptr_array_add(selection->functions, selected);
    g_hash_table_insert(selection->by_name, selected->name, selected);
}

static void selected_free(void *selected)
{
    g_free(((Selected *)selected)->name);
    g_free(selected);
}

Selection *selection_new(Source *text)
{
    Selection *selection = g_new(Selection, 1);
    *selection = (Selection){
        .text = source_ref(text),
        .functions = g_ptr_array_new_with_free_func(selected_free),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
    };
    Span ir = span_of("");
    g_auto(DocumentReader) documents;
    document_reader_init(&documents, text);
    for (const Document *document; (document = document_next(&documents));) {
        if (!document->literal.start) {
            add_function(selection, document);
        } else if (!span_length(ir)) {
            ir = document->literal;
            selection->ir_document = document->text;
        }
    }
    selection->ir = ir_module_new(ir);
    return selection;
}

void selection_free(Selection *selection)
{
    g_hash_table_unref(selection->by_name);
    g_ptr_array_unref(selection->functions);
    ir_module_free(selection->ir);
    source_unref(selection->text);
    g_free(selection);
}

const Selected *selection_find(const Selection *selection, const char *name)
{
    return g_hash_table_lookup(selection->by_name, name);
}

const Selected *selection_take_callee(const Selection *selection, Span *rest)
{
    for (const char *at; (at = memchr(rest->start, '@', span_length(*rest)));) {
        rest->start = at + 1;
        g_autofree char *name = ir_decode_name(*rest);
        const Selected *callee = selection_find(selection, name);
        if (callee)
            return callee;
    }
    return NULL;
}

/* Two texts are walked side by side. They may differ only in the numbers of attribute groups and of
 * metadata nodes, and each pair of nodes that meets is compared in its turn. */

typedef struct Agreement {
    const Selection *part, *whole;
    GHashTable *numbers;
    GArray *pending; /* of unsigned: the part's nodes that have yet to be compared */
} Agreement;

static unsigned take_number(Span *text)
{
    char *end;
    unsigned number = strtoul(text->start, &end, 10);
    text->start = end;
    return number;
}

static bool pair_nodes(Agreement *agreement, unsigned ours, unsigned theirs)
{
    void *known = g_hash_table_lookup(agreement->numbers, GUINT_TO_POINTER(ours));
    if (known)
        return GPOINTER_TO_UINT(known) == theirs + 1;
    g_hash_table_insert(agreement->numbers, GUINT_TO_POINTER(ours), GUINT_TO_POINTER(theirs + 1));
    g_array_append_val(agreement->pending, ours);
    return true;
}

static bool same_text(Agreement *agreement, Span ours, Span theirs)
{
    while (span_length(ours) && span_length(theirs) && *ours.start == *theirs.start) {
        char byte = *ours.start++;
        theirs.start++;
        if ((byte != '!' && byte != '#') || !g_ascii_isdigit(*ours.start) ||
            !g_ascii_isdigit(*theirs.start))
            continue;
        unsigned our_number = take_number(&ours), their_number = take_number(&theirs);
        if (byte == '!' && !pair_nodes(agreement, our_number, their_number))
            return false;
    }
    return !span_length(ours) && !span_length(theirs);
}

static bool is_compiled_before(const Selection *selection, const char *callee, const char *caller)
{
    const Selected *selected = selection_find(selection, callee);
    return selected && selected->order < selection_find(selection, caller)->order;
}

/* A call clobbers fewer registers once its callee is compiled, and recursion can go either way. */
static bool same_order(const Agreement *agreement, const Selected *caller)
{
    Span rest = caller->body;
    for (const Selected *callee; (callee = selection_take_callee(agreement->whole, &rest));)
        if (is_compiled_before(agreement->part, callee->name, caller->name) !=
            is_compiled_before(agreement->whole, callee->name, caller->name))
            return false;
    return true;
}

static bool same_function(Agreement *agreement, const Selected *ours)
{
    const IrModule *our_ir = agreement->part->ir, *their_ir = agreement->whole->ir;
    const Selected *theirs = selection_find(agreement->whole, ours->name);
    const IrFunction *a = ir_find_function(our_ir, ours->name),
                     *b = ir_find_function(their_ir, ours->name);
    return theirs && a && b && same_text(agreement, ours->document, theirs->document) &&
           same_text(agreement, a->definition, b->definition) &&
           same_text(agreement, a->attributes, b->attributes) &&
           same_text(agreement, ir_function_body(our_ir, *a), ir_function_body(their_ir, *b)) &&
           same_order(agreement, ours);
}

static Span find_node(const Selection *selection, unsigned number)
{
    return ir_find_metadata(selection->ir, span_of(label_printf("!%u", number).text));
}

GHashTable *selection_agrees(const Selection *part, const Selection *whole)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(unsigned));
    Agreement agreement = {part, whole, numbers, pending};
    for (unsigned i = 0; i < part->functions->len; i++)
        if (!same_function(&agreement, part->functions->pdata[i]))
            return NULL;
    for (unsigned i = 0; i < pending->len; i++) {
        unsigned ours = g_array_index(pending, unsigned, i);
        unsigned theirs =
            GPOINTER_TO_UINT(g_hash_table_lookup(numbers, GUINT_TO_POINTER(ours))) - 1;
        if (!same_text(&agreement, find_node(part, ours), find_node(whole, theirs)))
            return NULL;
    }
    return g_steal_pointer(&numbers);
}
