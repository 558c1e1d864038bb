// The conditions that differ between the reports of a comparison, or that a report lacks.
#pragma once

#include "bench/compare/comparison.h"

#include <stdio.h>

void comparison_print_conditions(FILE *stream, const struct comparison *comparison);

// An array of their labels.
json_t *comparison_list_different_conditions(const struct comparison *comparison);
