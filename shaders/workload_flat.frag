#version 100
precision mediump float;

void main() {
    gl_FragColor = vec4(vec3(4.0, 8.0, 16.0) / 255.0, 0.0);
}
