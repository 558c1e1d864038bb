// cmocka with its prerequisite headers, and seeded random numbers for property tests.
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

// cmocka does not tell clang-tidy that a failed assertion never returns.
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_non_null(pointer) assert_true(pointer)
#endif

// cmocka's own assert_float_equal accepts NAN.
#undef assert_float_equal
#define assert_float_equal(actual, expected, tolerance)                                            \
    assert_true(fabs((double)(actual) - (double)(expected)) <= (tolerance))

struct random {
    unsigned short state[3];
};

static inline struct random random_seeded(unsigned short seed) {
    return (struct random){{0x330e, seed, 0x1234}};
}

static inline double random_between(struct random *random, double low, double high) {
    return low + (high - low) * erand48(random->state);
}

// Returns an integer from `low` to `high`, inclusive.
static inline int random_int(struct random *random, int low, int high) {
    return low + (int)(nrand48(random->state) % (high - low + 1));
}
