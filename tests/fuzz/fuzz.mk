# `make fuzz` runs libFuzzer on the GLSL translation and on the loader of Shadertoy's JSON.

FUZZ_SECONDS ?= 600
FUZZERS := glsl shadertoy

.PHONY: fuzz $(FUZZERS:%=run-fuzz-%)

fuzz:
	@scripts/install-packages build fuzz
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang-22 $(FUZZERS:%=run-fuzz-%) \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

# New inputs are written to the first directory; the others are read-only seeds.
$(FUZZERS:%=run-fuzz-%): run-fuzz-%: $(BUILD)/tests/fuzz/fuzz_%.o $(BUILD)/libkmstri.a
	@mkdir -p $(BUILD)/corpus-$*
	$(Q)$(CC) $(CFLAGS) -fsanitize=fuzzer -o $(BUILD)/$* $^ $(KMSTRI_LIBS)
	$(BUILD)/$* -max_total_time=$(FUZZ_SECONDS) -timeout=20 -max_len=4096 \
		-dict=tests/fuzz/shader.dict -artifact_prefix=$(BUILD)/ $(BUILD)/corpus-$* tests/shaders
