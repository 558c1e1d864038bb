// Frame records as CSV, one row per frame.
#pragma once

#include "bench/output_info.h"
#include "timing/frame_record.h"

#include <stdio.h>

// Writes the header first if `frame_index` is 0.
void csv_write_row(FILE *stream, uint64_t frame_index, int run_index,
                   const struct frame_record *record, const struct output_info *output);
