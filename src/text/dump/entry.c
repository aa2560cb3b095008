/* Turning one entry of a dump into a function. */
#include "text/dump/dump.h"

#include "text/header.h"
#include "text/paste.h"
#include "text/read/read.h"

#include <stdlib.h>

static bool opens_block(Span line)
{
    line.start += paste_slot_length(line);
    return span_starts(span_trim(line), "bb.");
}

/* The lines before the first block. */
static Span preamble_of(const DumpEntry *entry)
{
    Span rest = entry->text;
    for (Span ahead = rest; span_length(ahead) && !opens_block(span_take_line(&ahead));)
        rest = ahead;
    return (Span){entry->text.start, rest.start};
}

/* The brace that opens a bundle comes after the comment that gives a source location. */
static void append_body_line(GString *text, Span line)
{
    Span content = span_trim(line);
    bool opens_bundle = span_length(content) && content.end[-1] == '{';
    char *comment = opens_bundle ? memchr(line.start, ';', span_length(line)) : NULL;
    g_string_append_len(text, line.start, (comment ? comment : line.end) - line.start);
    if (comment)
        g_string_append(text, " {\n");
}

/* The body, with a blank line in place of each that llc did not print as part of it. */
static Source *body_source(const DumpEntry *entry, unsigned blank_lines)
{
    GString *text = g_string_sized_new(blank_lines + span_length(entry->text));
    memset(g_string_set_size(text, blank_lines)->str, '\n', blank_lines);
    bool in_body = false;
    for (Span rest = entry->text; span_length(rest);) {
        Span line = span_take_line(&rest);
        in_body = in_body || opens_block(line);
        size_t start = text->len, slot = paste_slot_length(line);
        if (!in_body || !(slot || g_ascii_isspace(*line.start) || opens_block(line))) {
            g_string_append_c(text, '\n');
            continue;
        }
        append_body_line(text, line);
        memset(text->str + start, ' ', slot);
    }
    size_t length = text->len;
    return source_take(entry->log, g_string_free(text, false), length);
}

/* A dump lists all successors, so a block that has no list does not fall through. */
static void close_dead_ends(Function *fn)
{
    FOR_BLOCKS (block, fn) {
        BlockHead head = *block->head;
        if (head.lists_successors || !block->next ||
            (block->last && instr_is(block->last, IS_BARRIER)))
            continue;
        head.lists_successors = true;
        edit_set_head(fn, block, &head);
    }
}

Function *dump_read_body(const DumpEntry *entry, bool locate, GError **error)
{
    g_autoptr(Source) source = body_source(entry, locate ? entry->line - 1 : 0);
    g_autoptr(Function) fn = function_new(span_of(entry->function));
    function_keep_source(fn, source);
    if (!read_body(fn, source, source->text, 1, error))
        return NULL;
    close_dead_ends(fn);
    return g_steal_pointer(&fn);
}

static uint32_t tag_of(Span line)
{
    const char *comment = memrchr(line.start, ';', span_length(line));
    if (comment && span_starts((Span){comment, line.end}, "; 0x"))
        return g_ascii_strtoull(comment + 1, NULL, 16);
    return paste_slot_length(line) ? strtoul(line.start, NULL, 10) : 0;
}

uint32_t *dump_read_tags(const DumpEntry *entry, const Function *fn)
{
    uint32_t *tags = g_new0(uint32_t, instr_count(fn));
    Span rest = entry->text, line = {rest.start, rest.start};
    uint32_t line_number = 0;
    FOR_ALL_INSTRS (mi, fn) {
        for (; line_number < mi->line; line_number++)
            line = span_take_line(&rest);
        tags[mi->id] = tag_of(line);
    }
    return tags;
}

/* The frame. */

typedef struct FrameObject {
    long index, stack_id, size, alignment, offset;
    bool is_dead, is_variable;
} FrameObject;

static long number_after(Span line, const char *key, long fallback)
{
    const char *found = span_find(line, key);
    return found ? (int32_t)strtol(found + strlen(key), NULL, 10) : fallback;
}

/* "  fi#3: id=1 size=4, align=4, at location [SP+32]" */
static bool take_frame_object(Span *rest, FrameObject *object)
{
    while (span_length(*rest)) {
        Span line = span_trim(span_take_line(rest));
        if (!span_starts(line, "fi#"))
            continue;
        *object = (FrameObject){
            .index = number_after(line, "fi#", 0),
            .stack_id = number_after(line, "id=", 0),
            .size = number_after(line, "size=", 0),
            .alignment = number_after(line, "align=", 1),
            .offset = number_after(line, "[SP", 0),
            .is_dead = span_find(line, "dead"),
            .is_variable = span_find(line, "variable sized"),
        };
        return true;
    }
    return false;
}

static bool has_property(const DumpEntry *entry, const char *property)
{
    Span rest = entry->text, line = span_take_line(&rest);
    line.start += MIN(strlen(DUMP_OPENING) + strlen(entry->function), span_length(line));
    return span_find(line, label_printf(" %s", property).text);
}

/* A dump does not mark spill slots. They are the objects that come after SSA form has gone. */
void dump_follow_frame(DumpFrame *frame, const DumpEntry *entry)
{
    if (entry->kind != DUMP_BEFORE && (g_str_has_prefix(entry->title, "Prologue/Epilogue") ||
                                       g_str_has_prefix(entry->title, "PrologEpilog")))
        frame->is_final = true;
    if (!span_length(entry->text) || (frame->started && !has_property(entry, "IsSSA")))
        return;
    frame->started = true;
    FrameObject object;
    for (Span rest = preamble_of(entry); take_frame_object(&rest, &object);)
        frame->first_spill_slot = MAX(object.index + 1, 0);
}

static void set_section(Function *fn, const char *key, const char *value)
{
    g_autofree char *text = g_strconcat(key, ":", value, "\n", NULL);
    const Section *section = header_section(fn, key);
    if (section ? !span_is(section->text, text) : *value)
        header_set(fn, key, *value ? text : NULL);
}

static void set_frame_objects(Function *fn, Span preamble, const DumpFrame *frame)
{
    g_autoptr(GString) fixed = g_string_new(NULL), others = g_string_new(NULL);
    long lowest = 0;
    for (FrameObject object; take_frame_object(&preamble, &object);) {
        lowest = MIN(lowest, object.index);
        if (object.is_dead)
            continue;
        bool is_fixed = object.index < 0, is_spill = object.index >= (long)frame->first_spill_slot;
        GString *list = is_fixed ? fixed : others;
        g_string_append_printf(list, "\n  - { id: %ld, type: %s, offset: %ld, ",
                               is_fixed ? object.index - lowest : object.index,
                               object.is_variable ? "variable-sized"
                               : is_spill         ? "spill-slot"
                                                  : "default",
                               object.offset);
        if (!object.is_variable)
            g_string_append_printf(list, "size: %ld, ", object.size);
        g_string_append_printf(list, "alignment: %ld%s }", object.alignment,
                               object.stack_id ? ", stack-id: sgpr-spill" : "");
    }
    set_section(fn, "fixedStack", fixed->str);
    set_section(fn, "stack", others->str);
}

static bool has_calls(const Function *fn)
{
    FOR_ALL_INSTRS (mi, fn)
        if (instr_is(mi, IS_CALL) || mi->opcode == OP_ADJCALLSTACKUP)
            return true;
    return false;
}

static void set_frame_info(Function *fn, const DumpFrame *frame)
{
    g_autofree char *value = g_strconcat(
        has_calls(fn) ? "\n  adjustsStack: true\n  hasCalls: true" : "",
        frame->is_final ? "\n  maxCallFrameSize: 0\n  isCalleeSavedInfoValid: true" : "", NULL);
    set_section(fn, "frameInfo", value);
}

/* "Function Live Ins: $vgpr0 in %3, $sgpr4" */
static void set_live_ins(Function *fn, Span preamble)
{
    static const char lead[] = "\nFunction Live Ins: ";
    const char *found = span_find(preamble, lead);
    Span rest = {found ? found + strlen(lead) : preamble.end, preamble.end};
    Span line = span_trim(span_take_line(&rest));
    g_autofree char *text = g_strndup(line.start, span_length(line));
    g_auto(GStrv) items = g_strsplit(g_strdelimit(text, "'", '_'), ", ", -1);
    g_autoptr(GString) list = g_string_new(NULL);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) regs = g_strsplit(*item, " in ", 2);
        if (!regs[0])
            continue;
        g_string_append_printf(list, "\n  - { reg: '%s'", regs[0]);
        /* llc goes on listing a register that is gone, but could not read its class back. */
        Reg copy = regs[1] && *regs[1] == '%' ? vreg_find_number(fn, strtoul(regs[1] + 1, NULL, 10))
                                              : NO_REG;
        if (copy && vreg_first_def(fn, copy))
            g_string_append_printf(list, ", virtual-reg: '%s'", regs[1]);
        g_string_append(list, " }");
    }
    set_section(fn, "liveins", list->str);
}

void dump_set_header(Function *fn, const DumpEntry *entry, const DumpFrame *frame)
{
    static const struct {
        const char *property, *key, *otherwise;
    } properties[] = {
        {"Legalized", "legalized", ""}, {"RegBankSelected", "regBankSelected", ""},
        {"Selected", "selected", ""},   {"TracksLiveness", "tracksRegLiveness", ""},
        {"NoPHIs", "noPhis", ""},       {"IsSSA", "isSSA", " false"},
        {"NoVRegs", "noVRegs", ""},     {"FailedISel", "failedISel", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
        set_section(fn, properties[i].key,
                    has_property(entry, properties[i].property) ? " true"
                                                                : properties[i].otherwise);
    Span preamble = preamble_of(entry);
    set_live_ins(fn, preamble);
    set_frame_info(fn, frame);
    set_frame_objects(fn, preamble, frame);
}
