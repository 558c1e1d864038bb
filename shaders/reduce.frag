#version 300 es
// One mipmap level from the one before, as a linear filter would make it.
precision highp float;
uniform highp sampler2D u_texture;
in vec2 v_texcoord;
out vec4 color;

vec4 fetch_texel(vec2 position) {
    return texelFetch(u_texture, min(ivec2(position), textureSize(u_texture, 0) - 1), 0);
}

void main() {
    vec2 position = max(v_texcoord * vec2(textureSize(u_texture, 0)) - 0.5, 0.0);
    vec2 weight = fract(position);
    color = mix(mix(fetch_texel(position), fetch_texel(position + vec2(1, 0)), weight.x),
                mix(fetch_texel(position + vec2(0, 1)), fetch_texel(position + 1.0), weight.x),
                weight.y);
}
