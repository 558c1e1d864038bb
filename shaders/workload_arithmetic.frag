#version 100
// 32 steps of x = 1 - x * x on four components: 384 operations. The map is nonlinear and its
// coefficients are uniforms, so a compiler cannot shorten it. In any precision it ends at exactly 0
// or 1, depending on which side of the fixed point 0.618 it starts.
#ifdef GL_FRAGMENT_PRECISION_HIGH
precision highp float;
#else
precision mediump float;
#endif
uniform vec2 u_coefficients; // -1 and 1
varying vec2 v_texcoords[4];

void main() {
    vec4 x = vec4(v_texcoords[0], 1.0 - v_texcoords[0]);
    for (int i = 0; i < 16; i++) {
        x = x * x * u_coefficients.x + u_coefficients.y;
        x = x * x * u_coefficients.x + u_coefficients.y;
    }
    gl_FragColor = vec4(vec3(x.x, x.y, 0.5 * (x.z + x.w)) * (16.0 / 255.0), 0.0);
}
