#version 100
// The face has the color, and the bevel contrasts with it, which outlines the text on any background.
precision mediump float;
uniform vec3 u_color;
varying vec3 v_normal;
varying vec3 v_view;
varying float v_coverage;

void main() {
    float facing = -dot(normalize(v_view), normalize(v_normal));
    vec3 outline = vec3(0.45 * step(dot(u_color, vec3(0.3, 0.6, 0.1)), 0.2));
    gl_FragColor = vec4(mix(outline, u_color, smoothstep(0.15, 0.5, facing)), v_coverage);
}
