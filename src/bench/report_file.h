// Report serialization and validation.
#pragma once

#include "bench/report.h"

#include <stdio.h>

void report_write_json(FILE *stream, const json_t *report);

// "-" is standard input. Each field of the result is null, absent, or of its field_spec's type.
// Unknown keys and the values in "options" are not validated, since later versions may change them.
json_t *report_load_file(const char *path, struct error *error);
