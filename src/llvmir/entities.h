/* A module's text as a list of its top-level entities, with what each names. */
#pragma once

#include "llvmir/module.h"

typedef enum IrEntityKind {
    ENTITY_FUNCTION, /* a definition */
    ENTITY_GLOBAL,   /* a declaration, a variable or an alias */
    ENTITY_UNNAMED_GLOBAL,
    ENTITY_NODE,
    ENTITY_LLVM_METADATA, /* named metadata such as !llvm.module.flags */
    ENTITY_OTHER_METADATA,
    ENTITY_OTHER, /* the target, a type, an attribute group and the like */
} IrEntityKind;

typedef struct IrReference {
    unsigned entity;    /* its index */
    bool is_plain_call; /* not a tail call, and not a use of the address */
} IrReference;

typedef struct IrEntity {
    IrEntityKind kind;
    Span text;
    const IrFunction *function; /* for ENTITY_FUNCTION */
    GArray *references;         /* of IrReference: the other globals and nodes that it names */
} IrEntity;

/* An array of IrEntity in the module's order, without comments. It points into the module. */
GArray *ir_entities(const IrModule *ir);
/* Whether it is a variable in LDS. */
bool ir_entity_is_lds(const IrEntity *entity);
