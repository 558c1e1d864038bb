# The test, lint and benchmark targets, included by the Makefile.

SANITIZE ?= -fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_SOURCES := $(wildcard tests/unit/test_*.c)
ifneq ($(TEXT),1)
UNIT_SOURCES := $(filter-out tests/unit/test_text%,$(UNIT_SOURCES))
endif
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
C_FILES = $(shell find src tests -name '*.[ch]' -o -name '*.def')
SHELL_FILES = .ci/run $(wildcard scripts/* completion/*) tests/board/prepare tests/board/init \
	tests/board/patch-vkms tests/cross/arm tests/cross/musl debian/kmstri.prerm
PYTEST = KMSTRI_BUILD=$(abspath $(BUILD)) PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m pytest

# Programs that run on the simulated board with kmstri.
BOARD_TOOLS := $(BUILD)/tests/board/guest/faults.so
ifeq ($(shell uname -m),x86_64)
BOARD_TOOLS += $(addprefix $(BUILD)/tests/,board/guest/compare_redraw speed/observe speed/baseline)
endif

.PHONY: test test-tools unit run-unit test-cross soak bench test-board lint lint-code format

test:
	@scripts/install-packages build test board
	@$(MAKE) --no-print-directory test-tools unit
	$(call step,PYTEST)$(PYTEST) -n auto --maxprocesses 4 --dist loadfile $(TESTS)

test-tools: all $(BOARD_TOOLS)

unit:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized CFLAGS='$(CFLAGS) -O1 $(SANITIZE)' run-unit

# RUNNER is an emulator, for a cross-build.
run-unit: $(UNIT_TESTS)
	@for test in $^; do $(RUNNER) $$test || exit; done

# armhf gets 64-bit time, as Debian 13's libraries have it.
test-cross:
	@scripts/install-packages build test cross
	$(call step,SYSROOT,arm64)tests/cross/arm arm64 prepare
	$(call step,SYSROOT,armhf)tests/cross/arm armhf prepare
	+$(Q)tests/cross/arm arm64 make BUILD=$(BUILD)/arm64 all run-unit
	+$(Q)tests/cross/arm armhf make BUILD=$(BUILD)/armhf CPPFLAGS=-D_TIME_BITS=64 all
	+$(call step,MUSL,$(BUILD)/musl)tests/cross/musl $(BUILD)/musl
	$(call step,PYTEST)$(PYTEST) tests/cross

soak:
	@scripts/install-packages build test board
	@$(MAKE) --no-print-directory test-tools
	$(call step,PYTEST)KMSTRI_SOAK=full $(PYTEST) -s -m '' tests/board/test_soak.py \
		tests/board/test_output_timing.py tests/board/test_capacity.py tests/board/test_signage.py

bench:
	@scripts/install-packages build test board bench
	@$(MAKE) --no-print-directory test-tools
	$(call step,BENCH,$(BUILD)/kmstri)PYTHONPATH=tests/board $(PYTHON) -B tests/speed/compare.py $(BUILD) $(MODES)
	$(Q)$(PYTHON) -B tests/speed/features.py $(BUILD)

test-board:
	@scripts/install-packages build
	@$(MAKE) --no-print-directory all
	@scripts/check-board $(BUILD)

$(BUILD)/libkmstri.a: $(filter-out %/main.o,$(OBJECTS))
	@rm -f $@
	$(call step,AR)$(AR) rcs $@ $^

CMOCKA_LIBS = $(call cache,CMOCKA_LIBS,$(PKG_CONFIG) --libs cmocka)

$(UNIT_TESTS): %: %.o $(BUILD)/libkmstri.a
	$(call step,LD)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(KMSTRI_LIBS) $(CMOCKA_LIBS)

$(BUILD)/tests/board/guest/compare_redraw: %: %.o $(BUILD)/libkmstri.a
	$(call step,LD)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(KMSTRI_LIBS)

$(BUILD)/tests/board/guest/faults.so: tests/board/guest/faults.c Makefile
	@mkdir -p $(@D)
	$(call step,CC)$(CC) $(KMSTRI_CFLAGS) $(CFLAGS) -shared -fPIC -o $@ $<

EVDEV_INCLUDES = $(call cache,EVDEV_INCLUDES,$(PKG_CONFIG) --cflags libevdev)
EVDEV_CFLAGS = $(EVDEV_INCLUDES:-I%=-isystem%)
SPEED_LIBS = $(call cache,SPEED_LIBS,$(PKG_CONFIG) --libs libdrm gbm egl glesv2 libevdev)

# These link only what they use, so that the baseline does not pay for loading kmstri's libraries.
$(BUILD)/tests/speed/%: tests/speed/%.c Makefile
	@mkdir -p $(@D)
	$(call step,CC)$(CC) $(KMSTRI_CFLAGS) $(EVDEV_CFLAGS) $(CFLAGS) -o $@ $< \
		-Wl,--as-needed $(SPEED_LIBS)

lint:
	@scripts/install-packages build test board lint
	@$(MAKE) --no-print-directory $(SHADERS) lint-shaders lint-code

lint-code:
	$(call step,LINT,includes)scripts/check-includes src
	$(call step,LINT,clang-format)clang-format-22 --dry-run --Werror $(C_FILES)
	$(call step,LINT,shellcheck)shellcheck $(SHELL_FILES)
	$(call step,LINT,flake8)flake8
	$(call step,LINT,clang-tidy)printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P$$(nproc) -I{} \
		clang-tidy-22 --quiet {} -- $(KMSTRI_CFLAGS) $(EVDEV_CFLAGS) -fno-caret-diagnostics

format:
	$(Q)clang-format-22 -i $(C_FILES)

include tests/shaders/lint.mk tests/fuzz/fuzz.mk
-include $(UNIT_TESTS:=.d) $(BUILD)/tests/board/guest/compare_redraw.d
