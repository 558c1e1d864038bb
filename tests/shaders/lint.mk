# `make lint-shaders` checks the built-in shaders and the examples with the reference compiler,
# which is stricter than Mesa.

# Shadertoy's implicit declarations and main. The examples must be valid in both versions.
SHADERTOY_PREAMBLE := precision highp float; uniform vec3 iResolution; uniform float iTime; \
	uniform vec4 iMouse; uniform sampler2D iChannel0;
SHADERTOY_MAIN := void main() { vec4 color; mainImage(color, gl_FragCoord.xy); }

.PHONY: lint-shaders

lint-shaders:
	@for file in $(wildcard $(foreach dir,shaders shaders/examples,$(dir)/*.vert $(dir)/*.frag)); do \
		glslangValidator $$file || { echo "in $$file"; exit 1; }; \
	done
	@for file in $(wildcard shaders/examples/*.glsl) shaders/float_filter.glsl; do for version in 100 '300 es'; do \
		{ printf '#version %s\n%s\n#line 1\n' "$$version" '$(SHADERTOY_PREAMBLE)'; \
			[ "$$version" != 100 ] || echo '#define texture texture2D'; cat $$file; \
			! grep -q mainImage $$file || echo '$(SHADERTOY_MAIN)'; } | glslangValidator --stdin -S frag || \
			{ echo "in $$file, as #version $$version"; exit 1; }; \
	done; done
