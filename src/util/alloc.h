// Allocation that exits with an error message when memory is exhausted. Free with free().
#pragma once

#include "util/macros.h"

// Returns `memory`, the result of any allocator, unless it is nullptr.
[[gnu::returns_nonnull]] void *check_allocation(void *memory);

[[nodiscard, gnu::returns_nonnull]] void *xcalloc(size_t count, size_t item_size);
