#include "check/proof/computation.h"

#include "check/proof/classify.h"
#include "function/frame.h"

void computation_add_word(GraphBuilder *builder, uint32_t word)
{
    g_array_append_val(builder->graph->words, word);
}

void computation_add_number(GraphBuilder *builder, uint32_t tag, int64_t number)
{
    computation_add_word(builder, tag);
    computation_add_word(builder, (uint32_t)number);
    computation_add_word(builder, (uint64_t)number >> 32);
}

void computation_add_bytes(GraphBuilder *builder, const void *bytes, size_t size)
{
    computation_add_number(builder, WORD_TEXT, (int64_t)size);
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = 0;
        memcpy(&word, (const char *)bytes + at, MIN(4, size - at));
        computation_add_word(builder, word);
    }
}

void computation_add_use(GraphBuilder *builder, TermUse use)
{
    g_array_append_val(builder->graph->uses, use);
}

Computation computation_begin(const GraphBuilder *builder, ComputationKind kind, Opcode opcode)
{
    const ValueGraph *graph = builder->graph;
    return (Computation){builder_origin(builder),
                         builder->mi->memory,
                         builder->mi->opcode,
                         opcode,
                         classify_commuted(opcode),
                         kind,
                         .first_word = graph->words->len,
                         .first_use = graph->uses->len,
                         .segment = builder->segment,
                         .exec = builder->exec,
                         .effects_before = graph->effects->len,
                         .exec_result = NO_TERM,
                         .offset = NO_OFFSET};
}

void computation_describe(const GraphBuilder *builder, Computation *computation)
{
    const ValueGraph *graph = builder->graph;
    computation->word_count = graph->words->len - computation->first_word;
    computation->use_count = graph->uses->len - computation->first_use;
    Opcode least =
        MIN(computation->opcode, computation->commuted ? computation->commuted : OPCODE_LIMIT);
    uint32_t shape = hash_mix(least, computation->modifiers[0] + computation->modifiers[1]);
    for (uint32_t i = 0; i < computation->word_count; i++)
        shape = hash_mix(shape, g_array_index(graph->words, uint32_t, computation->first_word + i));
    computation->shape = shape;
}

uint32_t computation_finish(GraphBuilder *builder, const Computation *computation)
{
    ValueGraph *graph = builder->graph;
    uint32_t index = graph->computations->len;
    g_array_append_vals(graph->computations, computation, 1);
    if (computation->kind >= COMPUTES_STORE)
        g_array_append_val(graph->effects, index);
    return index;
}

/* It is described as the instruction with that opcode would be. */
TermRef computation_simple(GraphBuilder *builder, ComputationKind kind, Opcode opcode,
                           const TermUse *uses, unsigned count)
{
    Computation computation = computation_begin(builder, kind, opcode);
    unsigned each = opcode == OP_S_CMP_LG_U64 ? 2 : 1;
    computation.source_uses = each;
    for (unsigned i = 0; i < count; i++) {
        computation_add_use(builder, uses[i]);
        if (i % each == 0)
            computation_add_word(builder, WORD_USE | each << 8);
    }
    computation_add_word(builder, WORD_DEF | 2 << 8 | 1 << 16);
    computation_describe(builder, &computation);
    return builder_term(builder, TERM_RESULT, computation_finish(builder, &computation), 0, true);
}

char *computation_spell_address(GraphBuilder *builder, const Operand *op)
{
    const Symbol *symbol = op->symbol;
    if (op->kind != OPERAND_FRAME)
        return g_strdup(symbol->text);
    if (!symbol->fixed && g_hash_table_contains(builder->slots, GUINT_TO_POINTER(symbol->number)))
        builder_refuse(builder, "takes the address of a spill slot");
    const FrameSlot *slot = frame_slot_of_operand(builder->fn, op);
    return g_strdup_printf("%%%sstack.%" G_GINT64_FORMAT " (%" G_GUINT64_FORMAT
                           " bytes at %" G_GINT64_FORMAT ")",
                           symbol->fixed ? "fixed-" : "", symbol->number, slot ? slot->size : 0,
                           slot ? slot->offset : 0);
}

bool computation_agrees(const ValueGraph *graph_a, const Computation *a, const ValueGraph *graph_b,
                        const Computation *b, bool swapped)
{
    if ((swapped ? a->commuted != b->opcode || !b->commuted : a->opcode != b->opcode) ||
        a->kind != b->kind || a->exec_use != b->exec_use || a->word_count != b->word_count ||
        a->use_count != b->use_count || a->pin_count != b->pin_count ||
        a->modifiers[0] != b->modifiers[swapped] || a->modifiers[1] != b->modifiers[!swapped])
        return false;
    const uint32_t *words_a = (uint32_t *)graph_a->words->data,
                   *words_b = (uint32_t *)graph_b->words->data;
    for (uint32_t i = 0; i < a->word_count; i++)
        if (words_a[a->first_word + i] != words_b[b->first_word + i])
            return false;
    for (uint32_t i = 0; i < a->pin_count; i++)
        if (words_a[a->first_pin + i] && words_a[a->first_pin + i] != words_b[b->first_pin + i])
            return false;
    return true;
}
