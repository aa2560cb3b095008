#include "text/detach.h"

#include "ir/edit.h"
#include "text/header.h"

#define NAME "(?:\"[^\"]*\"|[-\\w.$]+)"
#define METADATA ", ![\\w.]+ (?:!\\d+|<0x\\w+>)"
#define STACK_NAME "(?<=%stack\\.)\\d+\\K\\." NAME
#define IR_VALUE                                                                                   \
    " (?:from|into|on) (?:%ir\\." NAME "|@" NAME                                                   \
    "|`[^`]*`|%ir\\.<badref>)(?: [-+] \\d+)?|, basealign \\d+"
#define IR_BLOCK "^\\.[^(]*?(?= \\(|$)| \\(%ir-block\\." NAME "\\)|%ir-block\\." NAME ", "
#define STACK_FIELD "(?<![\\w-])(?:name|debug-info-\\w+): +\\K(?:'[^']*'|[^,}\\s]+)"

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

/* The same pointer if there is nothing to remove. */
static const char *without(Function *fn, const GRegex *pattern, const char *text)
{
    g_autofree char *rest =
        text ? g_regex_replace_literal(pattern, text, -1, 0, "", 0, NULL) : NULL;
    return !rest || g_str_equal(rest, text) ? text : arena_string(&fn->arena, span_of(rest));
}

static bool names_metadata(const Operand *op)
{
    return op->kind == OPERAND_TEXT && *op->symbol->text == '!';
}

static void detach_instr(Function *fn, Instr *mi, const GRegex *unwanted)
{
    Draft draft;
    draft_copy(&draft, fn, mi);
    draft.instr.memory = without(fn, unwanted, mi->memory);
    draft.instr.tail = mi->tail && strchr(mi->tail, '!') ? NULL : mi->tail;
    bool changed = draft.instr.memory != mi->memory || draft.instr.tail != mi->tail;
    for (int i = mi->count; i-- > 0;) {
        Operand *op = &draft.operands[i];
        const char *text =
            op->kind == OPERAND_FRAME ? without(fn, unwanted, op->symbol->text) : NULL;
        if (text && text != op->symbol->text) {
            Symbol *symbol = arena_copy(&fn->arena, op->symbol, sizeof *symbol);
            symbol->text = text;
            op->symbol = symbol;
            changed = true;
        } else if (names_metadata(op)) {
            draft_remove(&draft, i);
            changed = true;
        }
    }
    if (changed)
        edit_replace(fn, mi, &draft);
}

static void detach_stack_list(Function *fn)
{
    const Section *section = header_section(fn, "stack");
    if (!section)
        return;
    g_autoptr(GRegex) field = compile(STACK_FIELD);
    g_autofree char *text = g_regex_replace_literal(
        field, section->text.start, (gssize)span_length(section->text), 0, "''", 0, NULL);
    if (text)
        header_set(fn, "stack", text);
}

static void detach(Function *fn, const char *pattern)
{
    g_autoptr(GRegex) unwanted = compile(pattern);
    for (Instr *mi = function_first_instr(fn), *next; mi; mi = next) {
        next = instr_after(mi);
        if (instr_is_debug(mi))
            edit_erase(fn, mi);
        else
            detach_instr(fn, mi, unwanted);
    }
    detach_stack_list(fn);
}

void detach_from_metadata(Function *fn)
{
    detach(fn, METADATA "|" STACK_NAME);
}

void detach_from_ir(Function *fn)
{
    detach(fn, METADATA "|" STACK_NAME "|" IR_VALUE);
    g_autoptr(GRegex) ir_block = compile(IR_BLOCK);
    FOR_BLOCKS (block, fn) {
        BlockHead head = *block->head;
        head.label = without(fn, ir_block, head.label);
        if (head.label != block->head->label)
            edit_set_head(fn, block, &head);
    }
}

const Instr *detach_find_global(const Function *fn)
{
    FOR_ALL_INSTRS (mi, fn)
        FOR_OPERANDS (op, mi)
            if (op->kind == OPERAND_SYMBOL && strchr(op->symbol->text, '@'))
                return mi;
    return NULL;
}
