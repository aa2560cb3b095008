/* Follows one lane through both versions, to find where its wrong result comes from. */
#pragma once

#include "check/judgement.h"
#include "wave/trace.h"

typedef struct Origins Origins;

/* The suspect, which may be NULL, is an instruction of the second version that a proof doubts. */
Origins *origins_new(unsigned wave, unsigned lane, const Instr *suspect);
void origins_free(Origins *origins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Origins, origins_free)

/* The first version must run before the second. The writes that they leave last as long as this. */
Observer *origins_observer(Origins *origins, unsigned side);

/* What is known of a write's origin, or NULL. */
const WrongValue *origins_wrong_value(const Origins *origins, const Write *origin);

/* The stores of the second version are numbered, so that another tracing can find one again. */
unsigned origins_number_of_store(const Origins *origins, const Write *store);
const Write *origins_store(const Origins *origins, unsigned number);
