// Fragment shader, low GPU load: interference of two circular waves. One source follows the pointer.
#ifdef GL_ES
precision mediump float;
#endif

uniform vec2 u_resolution;
uniform vec2 u_mouse;
uniform float u_time;

// Returns the gradient of the water surface at `offset` from a wave source.
vec2 get_gradient(vec2 offset) {
    float radius = length(offset);
    return offset / (radius + 0.02) * cos(48.0 * radius - 3.0 * u_time) / (1.0 + 5.0 * radius);
}

void main() {
    vec2 p = (gl_FragCoord.xy - 0.5 * u_resolution) / u_resolution.y;
    vec2 pointer = (u_mouse - 0.5 * u_resolution) / u_resolution.y;
    vec2 moving_source = vec2(0.5 * cos(0.2 * u_time), 0.25 * sin(0.3 * u_time));
    vec2 gradient = get_gradient(p - pointer) + get_gradient(p - moving_source);

    // The surface gradient selects the reflected sky color.
    float sky = clamp(0.42 + 0.45 * p.y + dot(gradient, vec2(0.2, 0.45)), 0.0, 1.0);
    vec3 color = mix(vec3(0.01, 0.05, 0.16), vec3(0.05, 0.6, 0.72), sky * sky * 1.4);
    color += vec3(1.0, 0.4, 0.1) * smoothstep(0.6, 1.0, sky);
    gl_FragColor = vec4(color, 1.0);
}
