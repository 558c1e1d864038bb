// Shadertoy shader, high GPU load: a ray-marched gyroid clipped to a sphere, for comparing boards.
// No loop exits early, so the cost is constant: 64 + 4 + 1 distance evaluations per pixel.

vec2 rotate_2d(vec2 point, float angle) {
    return cos(angle) * point + sin(angle) * vec2(-point.y, point.x);
}

float get_distance(vec3 p) {
    float sheet = (abs(dot(sin(6.0 * p), cos(6.0 * p.yzx))) - 0.3) / 10.0;
    float sphere = length(p) - 1.0;
    // Intersection by smooth maximum.
    float overlap = max(0.04 - abs(sheet - sphere), 0.0);
    return max(sheet, sphere) + overlap * overlap / 0.16;
}

vec3 get_normal(vec3 p) {
    vec2 e = vec2(0.002, -0.002);
    return normalize(e.xyy * get_distance(p + e.xyy) + e.yxy * get_distance(p + e.yxy) +
                     e.yyx * get_distance(p + e.yyx) + e.xxx * get_distance(p + e.xxx) +
                     1e-9);
}

vec3 rotate_camera(vec3 v) {
    v.yz = rotate_2d(v.yz, 0.4);
    v.xz = rotate_2d(v.xz, 0.2 * iTime);
    return v;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 screen = (2.0 * fragCoord - iResolution.xy) / min(iResolution.x, iResolution.y);
    vec3 ray = rotate_camera(normalize(vec3(screen, 2.5)));
    vec3 p = rotate_camera(vec3(0.0, 0.0, -3.0)) + 1.9 * ray;

    float surface_distance = 0.0;
    for (int i = 0; i < 64; i++) {
        surface_distance = get_distance(p);
        p += min(surface_distance, 0.2) * ray;
    }

    vec3 normal = get_normal(p);
    vec3 light = rotate_camera(vec3(-0.48, 0.64, -0.6));
    float radius = min(length(p), 1.0);
    float visibility = clamp(0.4 + 8.0 * get_distance(p + 0.1 * normal), 0.0, 1.0);
    float ambient = visibility * radius * radius * radius;
    vec3 metal = mix(vec3(0.03, 0.35, 0.5), vec3(1.0, 0.72, 0.35), smoothstep(0.96, 0.99, radius));
    vec3 surface = ambient * metal * (0.12 + max(dot(normal, light), 0.0));
    surface += ambient * 0.7 * pow(max(dot(reflect(ray, normal), light), 0.0), 24.0);
    surface += vec3(3.0, 0.55, 0.12) * (1.0 - radius) * (1.0 - radius); // emission at the center

    vec3 background = vec3(0.02, 0.03, 0.07) / (0.4 + dot(screen, screen));
    vec3 color = mix(surface, background, smoothstep(0.01, 0.03, surface_distance));
    fragColor = vec4(sqrt(color), 1.0);
}
