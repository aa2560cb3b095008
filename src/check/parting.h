/* Follows one lane through both versions, to find where its wrong result comes from. */
#pragma once

#include "check/judgement.h"
#include "wave/trace.h"

typedef struct PartingTrace PartingTrace;

/* The suspect, which may be NULL, is an instruction of the second version that a proof doubts. */
PartingTrace *parting_new(unsigned wave, unsigned lane, const Instr *suspect);
void parting_free(PartingTrace *parting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PartingTrace, parting_free)

/* The first version must run before the second. The writes that they leave last as long as this. */
Observer *parting_observer(PartingTrace *parting, unsigned side);

/* What is known of a write's origin, or NULL. */
const WrongValue *parting_wrong_value(const PartingTrace *parting, const Write *origin);

/* The stores of the second version are numbered, so that another tracing can find one again. */
unsigned parting_number_of_store(const PartingTrace *parting, const Write *store);
const Write *parting_store(const PartingTrace *parting, unsigned number);
