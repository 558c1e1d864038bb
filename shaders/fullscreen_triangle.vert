// The default vertex shader. It is compiled with the #version of the fragment shader.
attribute vec2 a_position;
uniform vec2 kmstri_surface_size;
varying vec2 v_texcoord;      // as in the Book of Shaders' editor
varying vec2 surfacePosition; // as in glslsandbox

void main() {
    v_texcoord = 0.5 * a_position + 0.5;
    surfacePosition = 0.5 * a_position * kmstri_surface_size;
    gl_Position = vec4(a_position, 0.0, 1.0);
}
