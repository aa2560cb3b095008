/* Finding where a difference comes from. */
#pragma once

#include "check/judgement.h"
#include "check/version.h"

/* Runs both versions again on the witness's inputs, under a trace. */
void witness_explain(Witness *witness, Version *const *versions);
