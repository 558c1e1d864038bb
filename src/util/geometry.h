// Points, colors, sizes, rectangles and rotations by multiples of 90 degrees.
#pragma once

struct vec2 {
    float x, y;
};

struct color {
    float red, green, blue;
};

struct size {
    int width, height;
};

// In pixels from the bottom left, as in GL, except in kms/, where the origin is the top left.
// All zero is the empty rectangle.
struct rect {
    int x, y, width, height;
};

// Clockwise, from the logical orientation (the viewer's) to the framebuffer's.
enum rotation { ROTATE_0, ROTATE_90, ROTATE_180, ROTATE_270 };

#define COLOR_UNSET ((struct color){-1, -1, -1})

// `fallback` if `color` is COLOR_UNSET.
struct color color_get_or(struct color color, struct color fallback);
bool color_equal(struct color a, struct color b);

// Both work in clip space, y up.
struct vec2 vec2_rotate(struct vec2 point, enum rotation rotation);
struct vec2 vec2_rotate_inverse(struct vec2 point, enum rotation rotation);

// Both convert between pixels and the clip space that covers `viewport`.
struct vec2 vec2_to_clip_space(struct vec2 pixel, struct rect viewport);
struct vec2 vec2_to_pixels(struct vec2 point, struct rect viewport);

struct size size_rotate(struct size size, enum rotation rotation);
// Rounds to at least one pixel.
struct size size_scale(struct size size, double scale);
bool size_equal(struct size a, struct size b);

struct rect rect_from_size(struct size size);
struct size rect_get_size(struct rect rect);
bool rect_is_empty(struct rect rect);
struct rect rect_union(struct rect a, struct rect b);
struct rect rect_intersection(struct rect a, struct rect b);
// Both transform a rectangle inside an image of the given size along with that image.
struct rect rect_rotate(struct rect rect, struct size image, enum rotation rotation);
struct rect rect_flip_y(struct rect rect, struct size image);
// Scales a rectangle along with its image, to the nearest pixel.
struct rect rect_resize(struct rect rect, struct size image, struct size new_image);
