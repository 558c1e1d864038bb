#version 100
// Rim lighting: surfaces that face the camera fade to the background, and grazing ones are opaque.
#ifdef GL_FRAGMENT_PRECISION_HIGH
precision highp float;
#else
precision mediump float;
#endif
uniform vec3 u_background;
varying vec3 v_normal;
varying vec3 v_view;
varying float v_coverage;

void main() {
    vec3 normal = normalize(v_normal);
    float fresnel = 1.0 + dot(normalize(v_view), normal);
    float opacity = min(5.0 * fresnel * fresnel, 1.0);
    vec3 color = vec3(max(normal.xy, 0.0), 1.0);
    // Blend in the shader, so that only the nearest surface is visible in any triangle order. With
    // GL blending, a face that the glitch folds over would look like a crack.
    gl_FragColor = vec4(mix(u_background, color, opacity), v_coverage);
}
