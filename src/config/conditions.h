// The options with is_condition as a JSON object: the benchmark report's "options". A key is the
// option's name with _ for -.
#pragma once

#include "config/table.h"

#include <jansson.h>

// A value is null if the option is unset and has no default, or if another option excludes it.
// Free the result with json_decref.
json_t *conditions_create(const struct config *config);

// For a report that predates some options. `conditions` may be nullptr.
void conditions_add_missing_defaults(json_t *conditions);

// nullptr if the key is absent. In a loaded report the value may have any JSON type.
const json_t *conditions_get_value(const json_t *conditions, const struct option_spec *spec);

// Whether a summary can omit the option: it is absent or null, has its default value, or is
// determined by another option. A choice is listed even at its default, to name the mode in use.
bool conditions_is_implied(const json_t *conditions, const struct option_spec *spec);
