# Targets: all (the default), run, test, lint, bench, soak, test-board, install, uninstall, deb,
# clean. docs/building.md describes them and the variables below.

VERSION := 0.2.0

BUILD ?= build
PREFIX ?= /usr/local
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
# TEXT=0 leaves out the text scene and its font libraries.
export TEXT ?= 1
PYTHON ?= /usr/bin/python3

LIBRARIES := libdrm gbm egl glesv2 libevent_core libevdev libudev libpng libjpeg libexif jansson
SOURCES := $(filter-out src/scenes/text/%,$(wildcard src/*/*.c src/*/*/*.c src/*/*/*/*.c))
ifeq ($(TEXT),1)
LIBRARIES += freetype2 harfbuzz fontconfig fribidi
SOURCES += $(wildcard src/scenes/text/*.c)
endif

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wundef -Wvla

# $(call cache,NAME,COMMAND) runs COMMAND at the first expansion of NAME and keeps the result, so
# that no tool runs once per object, or before `make run` has installed it.
cache = $(eval $1 := $$(shell $2))$($1)
# Debian 12's compilers support C23 only as a draft, which lacks the keywords bool and nullptr.
C23 = $(call cache,C23,$(CC) -std=gnu23 -fsyntax-only -xc /dev/null 2>/dev/null && \
	echo -std=gnu23 || echo -std=gnu2x -include stdbool.h -include stddef.h -Dnullptr=NULL)
LIBRARY_CFLAGS = $(call cache,LIBRARY_CFLAGS,$(PKG_CONFIG) --cflags $(LIBRARIES))
LIBRARY_LIBS = $(call cache,LIBRARY_LIBS,$(PKG_CONFIG) --libs $(LIBRARIES))
# As system headers, the libraries' headers are exempt from warnings and clang-tidy.
KMSTRI_CFLAGS = $(C23) -pthread -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DEGL_NO_X11 \
	-DKMSTRI_VERSION='"$(VERSION)"' -DKMSTRI_TEXT=$(TEXT) -Isrc -I$(BUILD) $(WARNINGS) \
	$(LIBRARY_CFLAGS:-I%=-isystem%)
KMSTRI_LIBS = -pthread $(LIBRARY_LIBS) -lm

# $(call step,LABEL[,SUBJECT]) before a command prints one short line instead of it, and $(Q) hides
# a command. With V=1 both are empty, and with -s neither prints anything.
ifneq ($(V),1)
Q := @
ifeq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
step = @printf '  %-7s %s\n' $1 '$(or $2,$@)';
endif
endif

OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
SHADERS := $(patsubst %,$(BUILD)/%.inc,$(wildcard shaders/*.vert shaders/*.frag shaders/*.glsl))

.PHONY: all run clean
.DELETE_ON_ERROR:

all: $(BUILD)/kmstri $(BUILD)/kmstri-vt-lock

$(BUILD)/kmstri-vt-lock: $(BUILD)/src/vt_lock.o
	$(call step,LD)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(BUILD)/kmstri: $(OBJECTS)
	$(call step,LD)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(KMSTRI_LIBS) $(LDLIBS)

# The Makefile holds VERSION and the flags. -MMD finds the headers, shaders and options.def.
$(BUILD)/%.o: %.c Makefile $(BUILD)/text-$(TEXT) | $(SHADERS)
	@mkdir -p $(@D)
	$(call step,CC)$(CC) $(KMSTRI_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# A shader becomes the bytes of a C string, for #include between braces.
$(SHADERS): $(BUILD)/%.inc: %
	@mkdir -p $(@D)
	$(call step,GEN){ od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; echo 0; } >$@

# Everything is rebuilt when TEXT changes.
$(BUILD)/text-$(TEXT):
	@mkdir -p $(@D)
	@rm -f $(BUILD)/text-*
	@touch $@

run:
	@scripts/install-packages build
	@$(MAKE) --no-print-directory all
	@scripts/run-demo $(BUILD) $(ARGS)

clean:
	$(call step,CLEAN,$(BUILD))rm -rf $(BUILD)

include install.mk tests/tests.mk
-include $(OBJECTS:.o=.d) $(BUILD)/src/vt_lock.d
