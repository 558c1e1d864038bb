// Macros and constants that every directory uses.
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h> // MIN and MAX

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof *(array))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define PRINTF_FORMAT(format_index) [[gnu::format(printf, format_index, (format_index) + 1)]]

// In addition to EXIT_SUCCESS and EXIT_FAILURE.
enum { EXIT_USAGE = 2, EXIT_OVER_BUDGET = 3 };
