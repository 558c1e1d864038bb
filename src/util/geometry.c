#include "util/geometry.h"

#include "util/macros.h"

#include <math.h>

struct color color_get_or(struct color color, struct color fallback) {
    return color.red < 0 ? fallback : color;
}

bool color_equal(struct color a, struct color b) {
    return a.red == b.red && a.green == b.green && a.blue == b.blue;
}

struct vec2 vec2_rotate(struct vec2 point, enum rotation rotation) {
    for (unsigned step = 0; step < rotation; step++)
        point = (struct vec2){point.y, -point.x};
    return point;
}

struct vec2 vec2_rotate_inverse(struct vec2 point, enum rotation rotation) {
    return vec2_rotate(point, (4 - rotation) % 4);
}

struct size size_rotate(struct size size, enum rotation rotation) {
    return rotation % 2 ? (struct size){size.height, size.width} : size;
}

struct size size_scale(struct size size, double scale) {
    return (struct size){MAX(1, (int)lround(size.width * scale)),
                         MAX(1, (int)lround(size.height * scale))};
}

bool size_equal(struct size a, struct size b) {
    return a.width == b.width && a.height == b.height;
}

struct rect rect_from_size(struct size size) {
    return (struct rect){0, 0, size.width, size.height};
}

bool rect_is_empty(struct rect rect) {
    return rect.width <= 0 || rect.height <= 0;
}

struct rect rect_union(struct rect a, struct rect b) {
    if (rect_is_empty(a) || rect_is_empty(b))
        return rect_is_empty(a) ? b : a;
    int x = MIN(a.x, b.x), y = MIN(a.y, b.y);
    return (struct rect){x, y, MAX(a.x + a.width, b.x + b.width) - x,
                         MAX(a.y + a.height, b.y + b.height) - y};
}

struct rect rect_intersection(struct rect a, struct rect b) {
    int x = MAX(a.x, b.x), y = MAX(a.y, b.y);
    struct rect overlap = {x, y, MIN(a.x + a.width, b.x + b.width) - x,
                           MIN(a.y + a.height, b.y + b.height) - y};
    return rect_is_empty(overlap) ? (struct rect){} : overlap;
}

struct rect rect_rotate(struct rect rect, struct size image, enum rotation rotation) {
    for (unsigned step = 0; step < rotation; step++) {
        rect = (struct rect){rect.y, image.width - rect.x - rect.width, rect.height, rect.width};
        image = size_rotate(image, ROTATE_90);
    }
    return rect;
}

struct rect rect_flip_y(struct rect rect, struct size image) {
    rect.y = image.height - rect.y - rect.height;
    return rect;
}

struct size rect_get_size(struct rect rect) {
    return (struct size){rect.width, rect.height};
}

struct vec2 vec2_to_clip_space(struct vec2 pixel, struct rect viewport) {
    return (struct vec2){2 * (pixel.x - viewport.x) / viewport.width - 1,
                         2 * (pixel.y - viewport.y) / viewport.height - 1};
}

struct vec2 vec2_to_pixels(struct vec2 point, struct rect viewport) {
    return (struct vec2){viewport.x + (point.x + 1) * viewport.width / 2,
                         viewport.y + (point.y + 1) * viewport.height / 2};
}

struct rect rect_resize(struct rect rect, struct size image, struct size new_image) {
    double x_scale = (double)new_image.width / image.width,
           y_scale = (double)new_image.height / image.height;
    return (struct rect){(int)lround(rect.x * x_scale), (int)lround(rect.y * y_scale),
                         (int)lround(rect.width * x_scale), (int)lround(rect.height * y_scale)};
}
