// Filters 32-bit float textures on a GPU that cannot, such as v3d. It precedes a user's code, and
// makes each sampler2D a struct, so that the settings follow a sampler into the user's functions.
// The GPU takes the nearest texels, and so it still does the wrapping.
struct kmstri_sampler {
    sampler2D kmstri_texture;
    vec3 kmstri_info; // the width, the height, and 0 for the GPU's filter, 1 linear or 2 mipmaps
};

#if __VERSION__ >= 300
#define KMSTRI_FETCH(uv) textureLod(s.kmstri_texture, uv, level)
#else
#define KMSTRI_FETCH(uv) texture2D(s.kmstri_texture, uv)
#endif

// The weights have 8 bits, as a GPU's do, so that a sample at a texel's center is exact.
vec4 kmstri_filter(kmstri_sampler s, vec2 uv, float level) {
    vec2 size = max(floor(s.kmstri_info.xy / exp2(level) + 0.001), 1.0);
    vec2 position = uv * size - 0.5 + 1.0 / 512.0;
    vec2 weight = floor(fract(position) * 256.0) / 256.0;
    vec4 box = (floor(position).xyxy + vec4(0.5, 0.5, 1.5, 1.5)) / size.xyxy;
    return mix(mix(KMSTRI_FETCH(box.xy), KMSTRI_FETCH(box.zy), weight.x),
               mix(KMSTRI_FETCH(box.xw), KMSTRI_FETCH(box.zw), weight.x), weight.y);
}

#if __VERSION__ < 300
vec4 kmstri_texture2D(kmstri_sampler s, vec2 uv, float bias) {
    return s.kmstri_info.z == 0.0 ? texture2D(s.kmstri_texture, uv, bias) : kmstri_filter(s, uv, 0.0);
}
vec4 kmstri_texture2D(kmstri_sampler s, vec2 uv) { return kmstri_texture2D(s, uv, 0.0); }
#define texture2D kmstri_texture2D
#else
vec4 kmstri_textureLod(kmstri_sampler s, vec2 uv, float lod) {
    if (s.kmstri_info.z == 0.0)
        return textureLod(s.kmstri_texture, uv, lod);
    float max_level = floor(log2(max(s.kmstri_info.x, s.kmstri_info.y) + 0.5));
    lod = s.kmstri_info.z == 1.0 ? 0.0 : clamp(lod, 0.0, max_level);
    vec4 color = kmstri_filter(s, uv, floor(lod));
    return fract(lod) > 0.0 ? mix(color, kmstri_filter(s, uv, ceil(lod)), fract(lod)) : color;
}
float kmstri_get_lod(kmstri_sampler s, vec2 dx, vec2 dy) {
    return log2(max(max(length(dx * s.kmstri_info.xy), length(dy * s.kmstri_info.xy)), 1e-9));
}
vec4 kmstri_textureGrad(kmstri_sampler s, vec2 uv, vec2 dx, vec2 dy) {
    return kmstri_textureLod(s, uv, kmstri_get_lod(s, dx, dy));
}
vec4 kmstri_sample(kmstri_sampler s, vec2 uv, float bias) {
    if (s.kmstri_info.z == 0.0)
        return texture(s.kmstri_texture, uv, bias);
    if (s.kmstri_info.z == 1.0)
        return kmstri_filter(s, uv, 0.0);
    return kmstri_textureLod(s, uv, kmstri_get_lod(s, dFdx(uv), dFdy(uv)) + bias);
}
vec4 kmstri_sample(kmstri_sampler s, vec2 uv) { return kmstri_sample(s, uv, 0.0); }
vec4 kmstri_textureProj(kmstri_sampler s, vec3 p) { return kmstri_sample(s, p.xy / p.z); }
vec4 kmstri_textureProj(kmstri_sampler s, vec4 p) { return kmstri_sample(s, p.xy / p.w); }
vec4 kmstri_textureOffset(kmstri_sampler s, vec2 uv, ivec2 offset) {
    return kmstri_sample(s, uv + vec2(offset) / s.kmstri_info.xy);
}
vec4 kmstri_textureLodOffset(kmstri_sampler s, vec2 uv, float lod, ivec2 offset) {
    return kmstri_textureLod(s, uv + vec2(offset) * exp2(floor(lod)) / s.kmstri_info.xy, lod);
}
vec4 kmstri_texelFetch(kmstri_sampler s, ivec2 p, int level) {
    return texelFetch(s.kmstri_texture, p, level);
}
ivec2 kmstri_textureSize(kmstri_sampler s, int level) { return textureSize(s.kmstri_texture, level); }

// The same names must still accept the other samplers.
vec4 kmstri_sample(highp samplerCube s, vec3 p) { return texture(s, p); }
vec4 kmstri_sample(highp samplerCube s, vec3 p, float bias) { return texture(s, p, bias); }
vec4 kmstri_textureLod(highp samplerCube s, vec3 p, float lod) { return textureLod(s, p, lod); }
vec4 kmstri_textureGrad(highp samplerCube s, vec3 p, vec3 dx, vec3 dy) {
    return textureGrad(s, p, dx, dy);
}
ivec2 kmstri_textureSize(highp samplerCube s, int level) { return textureSize(s, level); }
vec4 kmstri_sample(highp sampler3D s, vec3 p) { return texture(s, p); }
vec4 kmstri_sample(highp sampler3D s, vec3 p, float bias) { return texture(s, p, bias); }
vec4 kmstri_textureLod(highp sampler3D s, vec3 p, float lod) { return textureLod(s, p, lod); }
vec4 kmstri_textureGrad(highp sampler3D s, vec3 p, vec3 dx, vec3 dy) {
    return textureGrad(s, p, dx, dy);
}
ivec3 kmstri_textureSize(highp sampler3D s, int level) { return textureSize(s, level); }
vec4 kmstri_texelFetch(highp sampler3D s, ivec3 p, int level) { return texelFetch(s, p, level); }

#define texture kmstri_sample
#define textureLod kmstri_textureLod
#define textureGrad kmstri_textureGrad
#define textureProj kmstri_textureProj
#define textureOffset kmstri_textureOffset
#define textureLodOffset kmstri_textureLodOffset
#define texelFetch kmstri_texelFetch
#define texelFetchOffset(s, p, level, offset) kmstri_texelFetch(s, (p) + (offset), level)
#define textureSize kmstri_textureSize
#endif
#define sampler2D kmstri_sampler
