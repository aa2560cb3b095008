/* For the steps that show the outside something, or take values from it. */
#pragma once

#include "wave/run/steps.h"

/* Each lasts until the next of its kind is added. */
Effect *effects_add(Machine *machine, EffectKind kind, const char *what, const Ref *operands,
                    unsigned count);
Shown *effect_add_value(Machine *machine, Effect *effect, ShownKind kind, uint32_t key,
                        const Lanes *value);

/* A dword that the last effect gives back. The index must be one that other versions agree on. */
void effects_result(Machine *machine, uint32_t index, bool per_lane, Lanes *value);
void effects_receive(Machine *machine, const Ref *ref, uint32_t index);
