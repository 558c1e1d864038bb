// A comparison as text.
#pragma once

#include "bench/compare/comparison.h"

#include <stdio.h>

void comparison_print_table(FILE *stream, const struct comparison *comparison);
