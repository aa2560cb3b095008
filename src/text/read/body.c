/* The blocks and instructions of a function. */
#include "base/interrupt.h"
#include "text/parse/parser.h"
#include "text/read/read.h"

typedef struct BodyReader {
    Parser parser; /* first, so that find_block can get from it to the rest */
    uint32_t line;
    GHashTable *blocks; /* by number */
    GArray *first_uses; /* of Span, by block id; empty once the label is seen */
    Block *block;       /* the one being read */
    BlockHead head;
    GArray *successors, *live_ins;
    const char *open_brace; /* of the bundle being read */
} BodyReader;

/* A block that is named before its label waits at the front of the function. */
static Block *find_block(Parser *p, uint32_t number, Span where)
{
    BodyReader *reader = (BodyReader *)p;
    Block *block = g_hash_table_lookup(reader->blocks, GUINT_TO_POINTER(number));
    if (block)
        return block;
    p->fn->next_block_number = number;
    block = edit_new_block(p->fn, NULL);
    g_hash_table_insert(reader->blocks, GUINT_TO_POINTER(number), block);
    g_array_set_size(reader->first_uses, block->id + 1);
    g_array_index(reader->first_uses, Span, block->id) = where;
    return block;
}

static bool end_block(BodyReader *reader)
{
    if (reader->open_brace)
        return parser_fail(&reader->parser, (Span){reader->open_brace, reader->open_brace + 1},
                           "this bundle is never closed");
    if (!reader->block)
        return true;
    reader->head.successor_count = reader->successors->len;
    reader->head.successors = (Edge *)reader->successors->data;
    reader->head.live_in_count = reader->live_ins->len;
    reader->head.live_ins = (LiveIn *)reader->live_ins->data;
    edit_set_head(reader->parser.fn, reader->block, &reader->head);
    g_array_set_size(reader->successors, 0);
    g_array_set_size(reader->live_ins, 0);
    return true;
}

static bool begin_block(BodyReader *reader, uint32_t number, Span where, Span label)
{
    Function *fn = reader->parser.fn;
    if (!end_block(reader))
        return false;
    Block *block = find_block(&reader->parser, number, where);
    Span *first_use = &g_array_index(reader->first_uses, Span, block->id);
    if (!first_use->start)
        return parser_fail(&reader->parser, where, "bb.%u is already defined, on line %u", number,
                           block->line);
    *first_use = (Span){0};
    edit_move_block(fn, block, fn->last);
    block->line = reader->line;
    reader->block = block;
    reader->head = (BlockHead){.number = number, .label = arena_string(&fn->arena, label)};
    return true;
}

static bool read_label(BodyReader *reader)
{
    Parser *p = &reader->parser;
    const char *start = p->at - strlen("bb.");
    uint32_t number;
    Span label;
    if (!parser_number(p, "block", &number))
        return false;
    Span name = {start, p->at};
    return parser_verbatim(p, ":", &label) && parser_expect(p, ":") &&
           begin_block(reader, number, name,
                       (Span){name.end, span_length(label) ? label.end : name.end});
}

static bool read_successor(BodyReader *reader)
{
    Parser *p = &reader->parser;
    Edge edge = {.weight = EDGE_UNWEIGHTED};
    int64_t weight;
    if (!parser_block(p, &edge.to))
        return false;
    skip_blanks(p);
    if (take(p, "(")) {
        if (!parser_integer(p, &weight) || !parser_expect(p, ")"))
            return false;
        edge.weight = weight;
    }
    g_array_append_val(reader->successors, edge);
    return true;
}

static bool read_live_in(BodyReader *reader)
{
    Parser *p = &reader->parser;
    Reg reg;
    int64_t lanes = -1;
    if (!parser_physical(p, &reg) || (take(p, ":") && (skip_blanks(p), !parser_integer(p, &lanes))))
        return false;
    g_array_append_vals(reader->live_ins, &(LiveIn){reg, swap_halves(lanes)}, 1);
    return true;
}

static bool read_list(BodyReader *reader, const char *start, bool (*read_item)(BodyReader *))
{
    Parser *p = &reader->parser;
    if (reader->block->first)
        return parser_fail(p, (Span){start, p->at},
                           "this must come before the block's instructions");
    for (skip_blanks(p); !at_line_end(p); skip_blanks(p)) {
        if (!read_item(reader))
            return false;
        skip_blanks(p);
        if (!take(p, ",") && !at_line_end(p))
            return parser_expected(p, "',' or the end of the line");
    }
    return true;
}

static bool read_instr(BodyReader *reader)
{
    Parser *p = &reader->parser;
    Draft draft;
    if (!parser_instr(p, &draft))
        return false;
    Instr *mi = edit_insert(p->fn, (Point){reader->block, NULL}, &draft);
    mi->line = reader->line;
    mi->piece = p->fn->pieces->len + 1;
    mi->flags |= reader->open_brace ? INSTR_BUNDLED : 0;
    if (peek(p) != '{')
        return at_line_end(p) || parser_expected(p, "the end of the line");
    if (reader->open_brace)
        return parser_fail(p, (Span){p->at, p->at + 1}, "a bundle cannot hold another");
    reader->open_brace = p->at++;
    return true;
}

/* The piece that comes next is one of the lines that open the block. */
static bool note_head_piece(BodyReader *reader)
{
    if (reader->block->piece_count++ == 0)
        reader->block->piece = reader->parser.fn->pieces->len + 1;
    return true;
}

static bool read_item(BodyReader *reader)
{
    Parser *p = &reader->parser;
    const char *start = p->at;
    if (take(p, "bb."))
        return read_label(reader) && note_head_piece(reader);
    /* A body that is pasted from a report often lacks its first label. */
    if (!reader->block && !begin_block(reader, 0, rest_of_line(p), (Span){0}))
        return false;
    if (take(p, "successors:")) {
        reader->head.lists_successors = true;
        return read_list(reader, start, read_successor) && note_head_piece(reader);
    }
    if (take(p, "liveins:"))
        return read_list(reader, start, read_live_in) && note_head_piece(reader);
    if (!take(p, "}"))
        return read_instr(reader);
    return g_steal_pointer(&reader->open_brace) ||
           parser_fail(p, (Span){start, p->at}, "this '}' closes no bundle");
}

/* A line nearly always holds one item, but a label or a brace need not end it. */
static bool read_line(BodyReader *reader, Span line)
{
    Parser *p = &reader->parser;
    Span content = span_trim(line), piece = line;
    p->at = content.start;
    p->end = content.end;
    for (skip_blanks(p); !at_line_end(p) && peek(p) != '#'; piece.start = piece.end) {
        if (!read_item(reader))
            return false;
        skip_blanks(p);
        piece.end = at_line_end(p) ? line.end : p->at;
        g_array_append_val(p->fn->pieces, piece);
    }
    return true;
}

static bool check_blocks_exist(BodyReader *reader)
{
    for (unsigned id = 0; id < reader->first_uses->len; id++) {
        Span use = g_array_index(reader->first_uses, Span, id);
        if (use.start)
            return parser_fail(&reader->parser, use, "there is no block %.*s", SPAN_ARGS(use));
    }
    return true;
}

bool read_body(Function *fn, Source *source, Span body, unsigned first_line, GError **error)
{
    g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) first_uses = g_array_new(false, true, sizeof(Span));
    g_autoptr(GArray) successors = g_array_new(false, false, sizeof(Edge));
    g_autoptr(GArray) live_ins = g_array_new(false, false, sizeof(LiveIn));
    BodyReader reader = {
        .parser = {.fn = fn, .source = source, .error = error, .find_block = find_block},
        .line = first_line,
        .blocks = blocks,
        .first_uses = first_uses,
        .successors = successors,
        .live_ins = live_ins,
    };
    function_keep_source(fn, source);
    for (; body.start < body.end; reader.line++)
        if (!read_line(&reader, span_take_line(&body)) || !interrupt_check(error))
            return false;
    if (!end_block(&reader) || !check_blocks_exist(&reader))
        return false;
    fn->next_line = reader.line;
    FOR_BLOCKS (block, fn)
        fn->next_block_number = MAX(fn->next_block_number, block->head->number + 1);
    return true;
}
