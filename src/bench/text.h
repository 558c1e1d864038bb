// A report as one screen of text.
#pragma once

#include "bench/report.h"

#include <stdio.h>

void text_print_report(FILE *stream, const json_t *report);

// Fragments with no trailing newline, shared with the plot and the comparison.
void text_print_value(FILE *stream, const json_t *value, const struct field_spec *spec);
void text_print_field(FILE *stream, const json_t *report, enum field field);
void text_print_run(FILE *stream, const json_t *report);
void text_print_options(FILE *stream, const json_t *report);
