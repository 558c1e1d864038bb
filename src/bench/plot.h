// An SVG plot of a run's frame and render times: a time series and a distribution.
#pragma once

#include "bench/report.h"
#include "bench/statistics.h"

#include <stdio.h>

void plot_write_svg(FILE *stream, const struct statistics *statistics, const json_t *report);
