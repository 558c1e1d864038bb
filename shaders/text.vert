#version 100
// Shifts some horizontal bands of the text, by an amplitude that is a sum of three sine waves
// traveling up the y axis, and then rotates it.
attribute vec3 a_position;
attribute vec3 a_normal;
attribute vec2 a_extrusion_and_bias; // see struct mesh_vertex
uniform mat3 u_model;
uniform mat4 u_projection;
uniform vec3 u_camera;
uniform vec3 u_frequencies;  // of the three waves, in rad/s
uniform vec3 u_phases; // time * u_frequencies, modulo 2 pi
uniform float u_time;  // in seconds, modulo the waves' common period
uniform float u_glitch;
uniform float u_band_height;
uniform float u_pixel_size; // in world units, at a distance of 1
varying vec3 v_normal;
varying vec3 v_view;
varying float v_coverage;

// Returns a value in [0, 1). Avoids sin(), which is imprecise on vc4, and keeps every product small
// enough for a float to retain its fractional part.
float hash(vec2 point) {
    vec2 seed = fract(point * vec2(0.7549, 0.5698));
    float mixed = fract((seed.x + 3.7) * (seed.y + 5.3) * 41.0);
    return fract((mixed + 1.9) * (seed.x + seed.y + 2.3) * 29.0);
}

void main() {
    float extrusion = a_extrusion_and_bias.x;
    float band = floor(a_position.y / u_band_height + a_extrusion_and_bias.y);
    float band_y = (band + 0.5) * u_band_height;
    float amplitude = u_glitch * dot(sin(u_phases - u_frequencies * band_y), vec3(0.07 / 3.0));
    // -1, 0 or 1, changing 12 times per second; 0 for three bands in five.
    float direction = floor((hash(vec2(band, floor(12.0 * u_time))) - 0.2) / 0.6);
    vec3 position = u_model * (a_position + vec3(direction * amplitude, 0.0, 0.0));
    v_normal = u_model * a_normal;
    v_view = (position - u_camera) / u_camera.z; // near unit length, for mediump
    v_coverage = 1.0 - extrusion;
    // Center the fringe on the silhouette, so that it does not thicken the strokes.
    float pixel_size = u_pixel_size * (u_camera.z - position.z);
    position.xy += (extrusion - 0.5) * pixel_size * v_normal.xy;
    gl_Position = u_projection * vec4(position, 1.0);
}
