/* Asking a rule's `where` and `replace` about a match. */
#pragma once

#include "script/definition.h"
#include "script/rule/match.h"

/* Gives the replacement as lines of MIR with the captures filled in, and its new registers made as
 * pending edits. Otherwise it returns false with either `refusal` or the error set. */
bool consult_rule(const Definition *rule, const RuleMatch *match, GString *replacement,
                  Label *refusal, GError **error);
