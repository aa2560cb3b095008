/* The parts of results that the commands on liveness and resources share. */
#pragma once

#include "analysis/resources/origin.h"
#include "session/command.h"

typedef struct BankName {
    Bank bank;
    const char *key, *title;
} BankName;

/* In the order of result_pressure. */
enum { BANK_NAME_COUNT = 3 };
extern const BankName live_banks[BANK_NAME_COUNT];
const BankName *live_bank_name(Bank bank);

/* From --virtual and --physical. */
Counted live_counted_by(const Call *call);
/* One bank's figure in a member that result_pressure made. */
long live_pressure_in(const json_t *result, const char *key, size_t bank);
/* "Peak: 3 SGPR, 33 VGPR, 0 AGPR, which allows 7 of 10 waves on gfx900." */
Label live_summarize_peak(Function *fn, const Peak *peak);

/* {"register", "live", "bank", "dwords"}, and "class" and "whole_wave" where they apply. */
json_t *live_describe(Function *fn, LiveReg live);
/* Adds "def" or "live_in", and "use". */
void live_add_cause(json_t *result, const Function *fn, const LiveCause *cause);
/* {"file", "line", "column"}, and "function", "text" and "inlined_at" where they are known. */
json_t *live_describe_loc(Function *fn, const SourceLoc *loc);
/* {"label", "place"}, and "def", "source", "needed_at", "variable", "inferred" and "ir_name" where
 * they apply. */
json_t *live_describe_origin(Function *fn, ValueOrigin origin);
/* The text of the outermost line of such an origin's chain, or "". */
const char *live_origin_text(const json_t *origin);
