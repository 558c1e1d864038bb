// Feedback: lights paint into the previous frame, which swirls outward and fades. One light follows
// the pointer. It uses glslsandbox's names, and its 8-bit backbuffer works on every Pi.
precision highp float;
uniform float time;
uniform vec2 resolution;
uniform vec2 mouse;
uniform sampler2D backbuffer;

// The backbuffer is not filtered, so this interpolates four texels.
vec3 read_previous_frame(vec2 pixel) {
    vec2 weight = fract(pixel - 0.5);
    vec4 box = (floor(pixel - 0.5).xyxy + vec4(0.5, 0.5, 1.5, 1.5)) / resolution.xyxy;
    return mix(mix(texture2D(backbuffer, box.xy), texture2D(backbuffer, box.zy), weight.x),
               mix(texture2D(backbuffer, box.xw), texture2D(backbuffer, box.zw), weight.x),
               weight.y).rgb;
}

void main() {
    vec2 position = (gl_FragCoord.xy - 0.5 * resolution) / resolution.y;
    vec2 flow = 0.007 * position + 0.004 * vec2(-position.y, position.x) +
                0.0012 * sin(9.0 * position.yx + vec2(time, -1.3 * time));
    vec3 color = 0.997 * read_previous_frame(gl_FragCoord.xy - flow * resolution.y) - 0.6 / 255.0;
    for (int i = 0; i < 6; i++) {
        float phase = 1.0472 * float(i);
        vec2 light = (0.17 + 0.08 * sin(2.3 * time + 3.0 * phase)) *
                     vec2(1.4 * cos(1.1 * time + phase), sin(1.1 * time + phase));
        if (i == 0)
            light += (mouse - 0.5) * resolution / resolution.y;
        vec3 tint = 0.6 + 0.4 * cos(phase + 0.5 * time + vec3(0.0, 2.1, 4.2));
        color = mix(color, tint, smoothstep(0.022, 0.008, distance(position, light)));
    }
    gl_FragColor = vec4(color, 1.0);
}
