// Shadertoy shader, low GPU load: hills at sunset. Drag to move the sun.

// Blends one ridge over `background`. `depth` is 1 for the farthest and 0 for the nearest.
vec3 blend_ridge(vec3 background, vec2 p, float depth, float speed, vec3 haze) {
    float x = p.x * (1.0 + 1.5 * depth) + 9.0 * depth;
    // Each rate has at most two decimals, so the motion is continuous when iTime wraps.
    float height = 0.075 * sin(2.0 * x + 2.0 * speed * iTime) +
                   0.03 * sin(5.0 * x + 5.0 * speed * iTime + 1.0);
    float ridge_distance = height * (1.0 - 0.4 * depth) - 0.36 + 0.27 * depth - p.y;
    vec3 land = mix(vec3(0.05, 0.03, 0.13), haze, depth * (0.62 + ridge_distance));
    return mix(background, land, clamp(ridge_distance * iResolution.y + 0.5, 0.0, 1.0));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (fragCoord - 0.5 * iResolution.xy) / iResolution.y;
    vec2 sun = iMouse.x + iMouse.y > 0.0 ? (iMouse.xy - 0.5 * iResolution.xy) / iResolution.y
                                         : vec2(0.25, 0.04);
    float sun_distance = distance(p, sun);
    float glow = 0.03 / (0.03 + sun_distance * sun_distance);

    vec3 color = mix(vec3(1.0, 0.5, 0.33), vec3(0.55, 0.22, 0.47), smoothstep(-0.2, 0.25, p.y));
    color = mix(color, vec3(0.12, 0.1, 0.33), smoothstep(0.05, 0.6, p.y));
    color += glow * vec3(0.6, 0.42, 0.12);
    color = mix(color, vec3(1.0, 0.96, 0.8), clamp((0.085 - sun_distance) * iResolution.y, 0.0, 1.0));

    vec3 haze = vec3(0.8, 0.3, 0.52) + glow * vec3(0.7, 0.5, 0.0);
    color = blend_ridge(color, p, 1.0, 0.02, haze);
    color = blend_ridge(color, p, 0.55, 0.05, haze);
    color = blend_ridge(color, p, 0.1, 0.12, haze);
    fragColor = vec4(color, 1.0);
}
