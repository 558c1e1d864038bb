"""Shaders that are valid GLSL but defeat Mesa's compiler. They are too large to store."""

# The compiler recurses once per term and overflows its stack.
STACK_OVERFLOW = ("uniform float u_time; void main() { gl_FragColor = vec4("
                  + "+".join(["u_time"] * 60_000) + "); }")

# Inlining doubles the code at each level.
EXPONENTIAL_INLINING = (
    "uniform float u_time; float f0(float x) { return sin(x); }"
    + "".join(f"float f{level + 1}(float x) {{ return f{level}(f{level}(x)); }}"
              for level in range(26))
    + "void main() { gl_FragColor = vec4(f26(u_time)); }")
