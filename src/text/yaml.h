/* YAML values as JSON, in which every scalar is a string. */
#pragma once

#include "base/span.h"

#include <jansson.h>

/* The value in "key: value", or NULL if the text is not YAML. */
json_t *yaml_value_of(Span key_and_value);
