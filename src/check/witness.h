/* Finding where a difference comes from. */
#pragma once

#include "check/tester.h"

/* Runs both versions again on the witness's inputs, under a trace. */
void witness_explain(Witness *witness, const Tester *tester);
