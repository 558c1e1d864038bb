// triangle.c defines BACKGROUND. A constant, unlike a uniform, compiles to a single store.
#ifndef BACKGROUND
#define BACKGROUND 0.0, 0.0, 0.0
#endif

void main() {
    gl_FragColor = vec4(BACKGROUND, 1.0);
}
