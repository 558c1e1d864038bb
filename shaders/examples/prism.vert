// Vertex shader for prism.frag: rotates the triangle in perspective, by time and pointer position.
attribute vec2 a_position;
attribute vec3 a_color;
uniform float u_time;
uniform vec2 u_mouse;
uniform vec2 u_resolution;
varying vec3 v_color;
varying vec2 v_position;

vec2 rotate_2d(vec2 point, float angle) {
    return cos(angle) * point + sin(angle) * vec2(-point.y, point.x);
}

void main() {
    v_color = a_color;
    v_position = a_position;
    vec3 p = vec3(a_position * vec2(1.1, 1.0), 0.0);
    p.xz = rotate_2d(p.xz, 0.7 * sin(0.6 * u_time) + 0.6 * u_mouse.x);
    p.yz = rotate_2d(p.yz, 0.2 * sin(0.45 * u_time) + 0.6 * u_mouse.y);
    vec2 aspect_scale = min(u_resolution.x, u_resolution.y) / u_resolution;
    gl_Position = vec4(p.xy * aspect_scale, 0.0, 1.0 + 0.3 * p.z);
}
