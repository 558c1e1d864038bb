// Text in XML, and the elements that every SVG plot has.
#pragma once

#include <jansson.h>
#include <stdio.h>

// A palette that is safe for color vision deficiency.
#define PLOT_BLUE "#0072b2"
#define PLOT_ORANGE "#e69f00"
#define PLOT_GREEN "#009e73"
#define PLOT_RED "#c1121f"
#define PLOT_GRID_STYLE "stroke='#e3e3e3'"

// For an element or an attribute. `text` may hold any bytes; after `max_length` characters, "..."
// replaces the rest.
void xml_write_text(FILE *stream, const char *text, int max_length);

// The same for what `print` writes.
void xml_write_report_text(FILE *stream, void (*print)(FILE *stream, const json_t *report),
                           const json_t *report, int max_length);

// The caller ends the document with </svg>.
void svg_write_header(FILE *stream, int width, int height, const char *title);
void svg_write_line(FILE *stream, double x1, double y1, double x2, double y2, const char *style);
