#version 100
#ifdef GL_FRAGMENT_PRECISION_HIGH
precision highp float;
#else
precision mediump float;
#endif
uniform sampler2D u_texture;
varying vec2 v_texcoords[4];

void main() {
    vec4 sum = texture2D(u_texture, v_texcoords[0]) + texture2D(u_texture, v_texcoords[1]) +
               texture2D(u_texture, v_texcoords[2]) + texture2D(u_texture, v_texcoords[3]);
    gl_FragColor = vec4(sum.rgb * (4.0 / 255.0), 0.0);
}
