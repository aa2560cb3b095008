/* The command cfg. */
#include "analysis/cfg/cfg.h"
#include "base/file.h"
#include "command/groups.h"
#include "text/print.h"

static json_t *block_numbers(BlockList list)
{
    json_t *numbers = json_array();
    for (unsigned i = 0; i < list.count; i++)
        json_array_append_new(numbers, json_integer(list.blocks[i]->head->number));
    return numbers;
}

static json_t *describe_block(Function *fn, const Block *block)
{
    unsigned size = 0;
    FOR_INSTRS (mi, block)
        size++;
    json_t *result =
        json_pack("{si si si sb so so}", "block", block->head->number, "line", block->line,
                  "instrs", size, "reachable", cfg_is_reachable(fn, block), "predecessors",
                  block_numbers(cfg_predecessors(fn, block)), "successors",
                  block_numbers(cfg_successors(fn, block)));
    const Block *dominator = cfg_immediate_dominator(fn, block);
    const Loop *loop = cfg_loop_of(fn, block);
    if (dominator)
        json_object_set_new(result, "dominator", json_integer(dominator->head->number));
    if (loop) {
        json_object_set_new(result, "loop", json_integer(loop->header->head->number));
        json_object_set_new(result, "depth", json_integer(loop->depth));
    }
    return result;
}

/* Graphviz. */

/* Within quotes Graphviz gives meaning to backslashes, quotes and HTML entities. */
static void append_escaped(GString *out, const char *text)
{
    g_autofree char *printable = diag_printable(span_of(text));
    for (const char *c = printable; *c; c++) {
        if (*c == '"' || *c == '\\')
            g_string_append_c(out, '\\');
        if (*c == '&')
            g_string_append(out, "&amp;");
        else
            g_string_append_c(out, g_ascii_isspace(*c) ? ' ' : *c);
    }
}

static void append_node(GString *out, Function *fn, const Block *block, bool brief)
{
    g_autoptr(GString) line = g_string_new(NULL);
    const Loop *loop = cfg_loop_of(fn, block);
    print_block_label(line, block);
    g_string_append_printf(out, "  bb%u [label=\"", block->head->number);
    append_escaped(out, line->str);
    for (const Instr *mi = brief ? NULL : block->first; mi; mi = mi->next) {
        print_instr(g_string_truncate(line, 0), fn, mi,
                    PRINT_FOR_PEOPLE | PRINT_NO_MEMORY | PRINT_NO_TAIL, NULL);
        /* Graphviz limits the length of a string, but not of a sum of them. */
        g_string_append(out, "\\l\"\n    + \"  ");
        append_escaped(out, line->str);
    }
    g_string_append_printf(out, "\\l\"%s%s];\n",
                           loop && loop->header == block ? ", penwidth=2" : "",
                           cfg_is_reachable(fn, block) ? "" : ", style=dotted");
}

static GString *graphviz_text(Function *fn, bool brief)
{
    GString *out = g_string_new("digraph \"");
    append_escaped(out, fn->name);
    g_string_append(out, "\" {\n  node [shape=box, fontname=monospace];\n");
    FOR_BLOCKS (block, fn) {
        append_node(out, fn, block, brief);
        BlockList successors = cfg_successors(fn, block);
        for (unsigned i = 0; i < successors.count; i++)
            g_string_append_printf(
                out, "  bb%u -> bb%u%s;\n", block->head->number, successors.blocks[i]->head->number,
                cfg_dominates(fn, successors.blocks[i], block) ? " [style=dashed]" : "");
    }
    return g_string_append(out, "}\n");
}

static json_t *give_graphviz(const Call *call, GError **error)
{
    g_autoptr(GString) text = graphviz_text(call->fn, call_option(call, "brief"));
    if (!call->count)
        return json_pack("{so}", "dot", result_string(text->str));
    if (!file_create(call->words[0], text, call_option(call, "force"), error))
        return NULL;
    return json_pack("{so}", "path", result_string(call->words[0]));
}

static json_t *run_cfg(Call *call, GError **error)
{
    if (call->count || call_option(call, "dot"))
        return give_graphviz(call, error);
    json_t *blocks = json_array();
    FOR_BLOCKS (block, call->fn)
        json_array_append_new(blocks, describe_block(call->fn, block));
    return json_pack("{so}", "blocks", blocks);
}

static void show_numbers(const json_t *numbers, const char *before, GString *out)
{
    const json_t *number;
    size_t i;
    json_array_foreach (numbers, i, number)
        g_string_append_printf(out, "%sbb.%lld", i ? ", " : before, json_integer_value(number));
}

static void show_block(const json_t *block, GString *out)
{
    long number = result_number(block, "block"), size = result_number(block, "instrs");
    g_string_append_printf(out, "%6ld  %-7s %4ld instruction%s", result_number(block, "line"),
                           label_printf("bb.%ld", number).text, size, result_plural(size));
    show_numbers(json_object_get(block, "predecessors"), "; from ", out);
    show_numbers(json_object_get(block, "successors"), "; to ", out);
    if (json_object_get(block, "dominator"))
        g_string_append_printf(out, "; dominated by bb.%ld", result_number(block, "dominator"));
    if (json_object_get(block, "loop") && result_number(block, "loop") == number)
        g_string_append_printf(out, "; heads a loop of depth %ld", result_number(block, "depth"));
    else if (json_object_get(block, "loop"))
        g_string_append_printf(out, "; in the loop of bb.%ld", result_number(block, "loop"));
    g_string_append(out,
                    json_is_true(json_object_get(block, "reachable")) ? "\n" : "; unreachable\n");
}

static void show_cfg(const json_t *result, GString *out)
{
    const json_t *block;
    size_t i;
    json_array_foreach (json_object_get(result, "blocks"), i, block)
        show_block(block, out);
    g_string_append(out, result_text(result, "dot"));
    if (json_object_get(result, "path"))
        g_string_append_printf(out, "Wrote %s.\n", result_text(result, "path"));
}

const Command cfg_commands[] = {
    {.name = "cfg",
     .usage = "[--dot] [--brief] [--force] [FILE]",
     .summary = "Show the blocks with their edges, dominators and loops",
     .details =
         "--dot gives the graph in Graphviz's language, with each block's instructions "
         "unless --brief is given. FILE takes that graph instead of the screen; only --force "
         "replaces a file that exists.",
     .flags = NEEDS_FUNCTION,
     .run = run_cfg,
     .show = show_cfg},
    {0},
};
