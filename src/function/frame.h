/* A function's stack frame: its objects, which of them are spill slots, and how far it is laid out.
 * Offsets and sizes are bytes for one lane. */
#pragma once

#include "ir/memory_operand.h"

enum { STACK_ALIGNMENT = 16 };

typedef struct FrameSlot {
    uint32_t id;   /* the N of %stack.N or %fixed-stack.N */
    bool is_fixed; /* %fixed-stack: an incoming argument */
    bool is_spill_slot;
    bool is_sgpr_spill; /* bound for lanes of a VGPR, so it takes no memory unless that fails */
    bool is_variable_sized;
    bool is_immutable;
    bool has_local_offset; /* LocalStackSlotAllocation has placed it */
    int64_t offset, local_offset;
    uint64_t size, alignment;
    Reg callee_saved;     /* the register that the prologue saves here, or NO_REG */
    const char *name;     /* of its alloca, or "" */
    const char *variable; /* its debug-info-variable, such as "!12", or "" */
} FrameSlot;

typedef struct FrameInfo {
    unsigned count;
    const FrameSlot *slots;  /* those under `stack:` as listed, then those under `fixedStack:` */
    bool is_described;       /* whether the header has frameInfo at all */
    bool knows_call_frames;  /* maxCallFrameSize is set, as lowering the frame does */
    bool knows_callee_saves; /* isCalleeSavedInfoValid, set as early as si-lower-sgpr-spills */
    bool has_calls, has_variable_sized;
    uint64_t stack_size; /* 0 until the frame is lowered */
    uint64_t max_alignment, max_call_frame_size, local_frame_size;
} FrameInfo;

/* It lasts until an EVENT_HEADER. */
const FrameInfo *frame_of(Function *fn);
/* All three give NULL if there is no such object. */
const FrameSlot *frame_find(Function *fn, uint32_t id, bool is_fixed);
const FrameSlot *frame_slot_of_operand(Function *fn, const Operand *op);
const FrameSlot *frame_slot_of_memory(Function *fn, const MemOperand *operand);
/* Whether a word is of the form "%stack.3" or "%fixed-stack.0"; and the object that it names. */
bool frame_names_slot(const char *word);
const FrameSlot *frame_find_named(Function *fn, const char *word, GError **error);
/* "%stack.3" or "%fixed-stack.0". */
Label frame_slot_label(const FrameSlot *slot);

/* Whether prologue and epilogue insertion has run: offsets are final, and no operand names a stack
 * object. The first call looks at every instruction, and later ones only at what was edited. */
bool frame_is_lowered(Function *fn);
/* The bytes of scratch that the function itself needs. Where the header does not give them, they
 * are worked out from the objects and the stack arguments of its calls. */
uint64_t frame_size(Function *fn);
/* The SGPRs that describe scratch to buffer instructions, or NO_REG if they are not yet chosen. */
Reg frame_scratch_descriptor(Function *fn);

typedef enum SpillRole { SPILL_NONE, SPILL_SAVE, SPILL_RELOAD } SpillRole;

/* Whether it saves a register to a spill slot or to a VGPR's lane, or reloads one, before or after
 * the frame is lowered. An access to an alloca is neither. */
SpillRole frame_spill_role(Function *fn, const Instr *mi);
/* The spill slot that it saves to or reloads from; NULL for a lane, and for any other instruction.
 */
const FrameSlot *frame_spill_slot(Function *fn, const Instr *mi);
