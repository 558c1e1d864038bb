// 2D vector arithmetic and geometric predicates.
#pragma once

#include "util/geometry.h"

#include <math.h>

static inline struct vec2 vec2_add(struct vec2 a, struct vec2 b) {
    return (struct vec2){a.x + b.x, a.y + b.y};
}

static inline struct vec2 vec2_subtract(struct vec2 a, struct vec2 b) {
    return (struct vec2){a.x - b.x, a.y - b.y};
}

static inline struct vec2 vec2_scale(struct vec2 a, float factor) {
    return (struct vec2){a.x * factor, a.y * factor};
}

static inline struct vec2 vec2_mix(struct vec2 a, struct vec2 b, float weight) {
    return vec2_add(a, vec2_scale(vec2_subtract(b, a), weight));
}

static inline float vec2_dot(struct vec2 a, struct vec2 b) {
    return a.x * b.x + a.y * b.y;
}

static inline float vec2_length(struct vec2 a) {
    return sqrtf(vec2_dot(a, a));
}

// Returns the zero vector unchanged.
static inline struct vec2 vec2_normalize(struct vec2 a) {
    float length = vec2_length(a);
    return length > 0 ? vec2_scale(a, 1 / length) : a;
}

// The unit normal on the right of the directed segment from `a` to `b`.
static inline struct vec2 segment_get_right_normal(struct vec2 a, struct vec2 b) {
    return vec2_normalize((struct vec2){b.y - a.y, a.x - b.x});
}

// Twice the signed area: positive if counterclockwise. Double precision keeps the sign reliable.
static inline double triangle_get_double_area(struct vec2 a, struct vec2 b, struct vec2 c) {
    return ((double)b.x - a.x) * ((double)c.y - a.y) - ((double)b.y - a.y) * ((double)c.x - a.x);
}

// True if segments `ab` and `cd` intersect properly; touching does not count.
static inline bool segment_is_crossing(struct vec2 a, struct vec2 b, struct vec2 c, struct vec2 d) {
    return triangle_get_double_area(a, b, c) * triangle_get_double_area(a, b, d) < 0 &&
           triangle_get_double_area(c, d, a) * triangle_get_double_area(c, d, b) < 0;
}
