// Fragment shader for prism.vert, low GPU load: bands move inward from the triangle's edges.
precision mediump float;
uniform float u_time;
varying vec3 v_color;
varying vec2 v_position;

void main() {
    float base_distance = v_position.y + 0.8;
    float side_distance = (0.8 - v_position.y - 2.0 * abs(v_position.x)) / sqrt(5.0);
    float edge_distance = min(base_distance, side_distance);
    float band = 0.5 + 0.5 * cos(60.0 * edge_distance - 3.0 * u_time);
    float outline = 1.0 - smoothstep(0.0, 0.03, edge_distance);
    gl_FragColor = vec4(v_color * (0.3 + 1.2 * band * band) + 0.5 * outline, 1.0);
}
