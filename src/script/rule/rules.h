/* mirdbg.rule, and the passes that fire rules: "rule:NAME", and "rule:*" for all of them. */
#pragma once

#include "script/interpreter.h"

void rules_install(Script *script);
void rules_drop_index(Script *script);
