/* Follows a value back through the places that it has been kept in: registers, spill slots and the
 * lanes of VGPRs. It works on any state, in SSA form or not, before or after allocation. */
#pragma once

#include "function/frame.h"
#include "ir/edit.h"

typedef enum StorageKind { STORAGE_NONE, STORAGE_REG, STORAGE_SLOT, STORAGE_LANE } StorageKind;

/* Room for one dword. */
typedef struct Storage {
    StorageKind kind;
    union {
        Reg reg; /* a virtual register, or one physical dword */
        const FrameSlot *slot;
    };
    unsigned index; /* the dword of a virtual register or of a slot, or the lane */
} Storage;

/* A dword of a virtual or physical register. */
Storage storage_of_reg(Reg reg, unsigned dword);
/* The same, counted from the start of what an operand names. */
Storage storage_of_operand(const Operand *op, unsigned dword);
/* For hash tables with direct keys. */
void *storage_key(Storage storage);

/* What a save or a reload moves. */
typedef struct SpillMove {
    SpillRole role;      /* SPILL_NONE for any other instruction */
    const Operand *data; /* the register that is saved or reloaded */
    Storage place;       /* of its first dword */
    unsigned dwords;
} SpillMove;

SpillMove storage_spill_move(Function *fn, const Instr *mi);

/* One instruction's write of one dword. */
typedef struct StorageWrite {
    Instr *instr; /* NULL for what is there when the function begins */
    Storage storage;
} StorageWrite;

/* Appends to an array of StorageWrite those whose value may be there at a point. With
 * `through_copies`, a copy, PHI, save or reload is replaced by the writes that it passes on, so
 * that only instructions which compute something are left. It gives up after `most_steps` blocks
 * and copies. The first call for each version of the function reads all of it. */
void storage_find_writes(Function *fn, Storage storage, Point point, bool through_copies,
                         unsigned most_steps, GArray *writes);
/* Appends every write of it, in layout order. */
void storage_all_writes(Function *fn, Storage storage, GArray *writes);
/* Where a copy, PHI, save or reload puts what it reads there; STORAGE_NONE if it is no such thing.
 */
Storage storage_copied_to(Function *fn, Instr *mi, Storage from);
