// A flight through a tunnel that is lined with a texture. Drag to steer.
//     kmstri tunnel.glsl --texture iChannel0=tunnel.png
void mainImage(out vec4 color, in vec2 pixel) {
    vec2 center = 0.25 * vec2(sin(0.4 * iTime), cos(0.3 * iTime));
    if (iMouse.z > 0.0)
        center = (2.0 * iMouse.xy - iResolution.xy) / iResolution.y;
    vec2 position = (2.0 * pixel - iResolution.xy) / iResolution.y - center;
    float radius = length(position);
    float depth = 0.9 / radius;
    // The absolute angle has no seam, which would show as a line of the smallest mipmap.
    float angle = abs(atan(position.y, position.x)) / 3.14159265;
    vec3 wall = texture(iChannel0, vec2(3.0 * angle, depth + 0.5 * iTime)).rgb;
    vec3 glow = vec3(1.0, 0.75, 0.45);
    float shade = 0.35 + 0.65 * smoothstep(2.2, 0.3, radius);
    color = vec4(mix(glow, shade * wall, exp(-0.035 * depth * depth)), 1.0);
}
