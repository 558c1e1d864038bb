// A growing array. All zero is an empty one; free `items` with free().
#pragma once

#include "util/alloc.h"

#include <stdlib.h>

#define ARRAY_OF(...)                                                                              \
    struct {                                                                                       \
        typeof(__VA_ARGS__) *items;                                                                \
        int count, capacity;                                                                       \
    }

static inline void *array_reserve(void *items, int count, int *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = MAX(2 * *capacity, 16);
    return check_allocation(reallocarray(items, *capacity, item_size));
}

// Evaluates `array` several times.
#define ARRAY_APPEND(array, ...)                                                                   \
    ((array)->items = (typeof((array)->items))array_reserve((void *)(array)->items,                \
                                                            (array)->count, &(array)->capacity,    \
                                                            sizeof(typeof(*(array)->items))),      \
     (array)->items[(array)->count++] = (__VA_ARGS__))
