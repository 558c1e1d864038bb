#version 100
attribute vec2 a_position; // from 0 to 1
uniform vec4 u_rect;       // the origin and the size, in clip space
uniform vec4 u_texture_rect;
uniform float u_sample_offset;
varying vec2 v_texcoords[4];

void main() {
    vec2 texcoord = u_texture_rect.xy + a_position * u_texture_rect.zw;
    v_texcoords[0] = texcoord;
    v_texcoords[1] = texcoord + vec2(u_sample_offset, 0.0);
    v_texcoords[2] = texcoord + vec2(0.0, u_sample_offset);
    v_texcoords[3] = texcoord + u_sample_offset;
    gl_Position = vec4(u_rect.xy + a_position * u_rect.zw, 0.0, 1.0);
}
