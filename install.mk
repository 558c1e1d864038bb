# The install, uninstall and deb targets, included by the Makefile.

BINDIR ?= $(PREFIX)/bin
LIBEXECDIR ?= $(PREFIX)/libexec
DATADIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system

EXAMPLES := $(wildcard shaders/examples/*)
PROGRAM_FILE = $(DESTDIR)$(BINDIR)/kmstri
UNIT_FILE = $(DESTDIR)$(UNITDIR)/kmstri.service
LOCK_PROGRAM_FILE = $(DESTDIR)$(LIBEXECDIR)/kmstri-vt-lock
LOCK_UNIT_FILE = $(DESTDIR)$(UNITDIR)/kmstri-vt-lock.service
MAN_FILE = $(DESTDIR)$(DATADIR)/man/man1/kmstri.1
COMPLETION_FILE = $(DESTDIR)$(DATADIR)/bash-completion/completions/kmstri
EXAMPLES_DIR = $(DESTDIR)$(DATADIR)/kmstri/examples
# A change to either template makes dpkg stop and ask everyone who has edited the file.
DEFAULTS_FILE = $(DESTDIR)/etc/default/kmstri
CONFIG_FILE = $(DESTDIR)/etc/kmstri/kmstri.conf
# Runs a command only when installing to a system that runs systemd, with no DESTDIR.
IF_SYSTEMD_RUNNING = [ -n '$(DESTDIR)' ] || [ ! -d /run/systemd/system ] || [ $$(id -u) != 0 ] ||

.PHONY: install uninstall deb

install:
	@[ -n '$(DESTDIR)' ] || scripts/install-packages build
	@$(MAKE) --no-print-directory all
	$(call step,INSTALL,$(DESTDIR)$(PREFIX))install -D $(BUILD)/kmstri '$(PROGRAM_FILE)'
	$(Q)install -Dm644 systemd/kmstri.service '$(UNIT_FILE)'
	$(Q)sed -i 's|=/usr/bin/kmstri |=$(BINDIR)/kmstri |' '$(UNIT_FILE)'
	$(Q)install -D $(BUILD)/kmstri-vt-lock '$(LOCK_PROGRAM_FILE)'
	$(Q)install -Dm644 systemd/kmstri-vt-lock.service '$(LOCK_UNIT_FILE)'
	$(Q)sed -i 's|/usr/libexec/|$(LIBEXECDIR)/|' '$(LOCK_UNIT_FILE)'
	$(Q)install -Dm644 man/kmstri.1 '$(MAN_FILE)'
	$(Q)install -Dm644 completion/kmstri.bash '$(COMPLETION_FILE)'
	$(Q)install -Dm644 -t '$(EXAMPLES_DIR)' $(EXAMPLES)
	$(Q)[ -e '$(CONFIG_FILE)' ] || install -Dm644 systemd/kmstri.conf '$(CONFIG_FILE)'
	$(Q)[ -e '$(DEFAULTS_FILE)' ] || install -Dm644 systemd/kmstri.default '$(DEFAULTS_FILE)'
	@$(IF_SYSTEMD_RUNNING) systemctl daemon-reload

# Files that the user has edited or added are preserved.
uninstall:
	@$(IF_SYSTEMD_RUNNING) [ ! -e '$(UNIT_FILE)' ] || systemctl disable --now kmstri
	@$(IF_SYSTEMD_RUNNING) [ ! -e '$(LOCK_UNIT_FILE)' ] || systemctl stop kmstri-vt-lock
	$(call step,REMOVE,$(DESTDIR)$(PREFIX))rm -f '$(PROGRAM_FILE)' '$(UNIT_FILE)' \
		'$(LOCK_PROGRAM_FILE)' '$(LOCK_UNIT_FILE)' \
		'$(MAN_FILE)' '$(COMPLETION_FILE)' \
		$(patsubst shaders/examples/%,'$(EXAMPLES_DIR)/%',$(EXAMPLES))
	$(Q)! cmp -s systemd/kmstri.default '$(DEFAULTS_FILE)' || rm '$(DEFAULTS_FILE)'
	$(Q)! cmp -s systemd/kmstri.conf '$(CONFIG_FILE)' || rm '$(CONFIG_FILE)'
	@rmdir '$(EXAMPLES_DIR)' '$(DESTDIR)$(DATADIR)/kmstri' '$(DESTDIR)/etc/kmstri' 2>/dev/null || true
	@$(IF_SYSTEMD_RUNNING) systemctl daemon-reload

# Built in a copy, because dpkg writes into the tree and beside it.
deb:
	@scripts/install-packages build deb
	$(Q)rm -rf $(BUILD)/deb
	$(Q)mkdir -p $(BUILD)/deb/kmstri
	$(Q)cp -r Makefile install.mk README.md CHANGELOG.md completion debian docs man shaders src systemd \
		tests $(BUILD)/deb/kmstri
	$(call step,DEB,$(BUILD))cd $(BUILD)/deb/kmstri && \
		env -u MAKEFLAGS -u BUILD dpkg-buildpackage -b --no-sign
	$(Q)cp $(BUILD)/deb/kmstri_*.deb $(BUILD)
