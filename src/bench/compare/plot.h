// A comparison as SVG: every run of each primary metric, relative to the first report's median.
#pragma once

#include "bench/compare/comparison.h"

#include <stdio.h>

void comparison_write_svg(FILE *stream, const struct comparison *comparison);
