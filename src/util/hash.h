// FNV-1a, 64 bits. Detects changed content; not cryptographic.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HASH_SEED UINT64_C(0xcbf29ce484222325)

// Returns `hash` extended by `size` bytes of `data`. The initial value is HASH_SEED.
static inline uint64_t hash_append(uint64_t hash, const void *data, size_t size) {
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}
