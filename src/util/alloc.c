#include "util/alloc.h"

#include "util/log.h"

void *check_allocation(void *memory) {
    if (!memory)
        log_fatal("out of memory");
    return memory;
}

void *xcalloc(size_t count, size_t item_size) {
    return check_allocation(calloc(MAX(count, 1), item_size));
}
