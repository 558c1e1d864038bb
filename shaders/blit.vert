#version 100
attribute vec4 a_vertex; // position, then texture coordinate
varying vec2 v_texcoord;

void main() {
    v_texcoord = a_vertex.zw;
    gl_Position = vec4(a_vertex.xy, 0.0, 1.0);
}
