# `make help` lists the targets. Everything built goes under $(BUILD).

VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
PYTHON ?= /usr/bin/python3
# Used when neither --registry nor an .npmrc names one: npm's own built-in default.
DEFAULT_REGISTRY ?= $(shell cd / && env -i PATH="$$PATH" npm config get registry \
	--userconfig=/dev/null/user --globalconfig=/dev/null/global 2>/dev/null)

LIBRARIES := libarchive libcrypto jansson zlib libisal libseccomp yaml-0.1
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings \
	-Wstrict-prototypes -Wmissing-prototypes -Wimplicit-fallthrough \
	-Wno-missing-field-initializers $(if $(WERROR),-Werror)
HARDENING := -fPIE -fstack-protector-strong -fstack-clash-protection \
	$(if $(filter x86_64,$(shell uname -m)),-fcf-protection,-mbranch-protection=standard)

CFLAGS ?= -O2 -g -ftree-vectorize
ifdef SANITIZE
MODE_FLAGS := -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 \
	-DASSAY_SANITIZED
else
MODE_FLAGS := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
endif
# Asked once, but only when first used: `make deps all` installs pkg-config on the way.
LIBRARY_FLAGS = $(eval LIBRARY_FLAGS := $(shell pkg-config --cflags $(LIBRARIES) libcurl))$(LIBRARY_FLAGS)
SOURCE_FLAGS = -std=gnu11 -D_GNU_SOURCE -DASSAY_VERSION='"$(VERSION)"' -I. -I$(BUILD)/generated \
	$(LIBRARY_FLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(HARDENING) -ffunction-sections -fdata-sections \
	$(CPPFLAGS) $(CFLAGS) $(MODE_FLAGS) -pthread -MMD -MP
LINK = $(CC) $(CFLAGS) $(MODE_FLAGS) -pthread -pie \
	-Wl,-z,relro,-z,now,-z,noexecstack,--as-needed,--gc-sections $(LDFLAGS)
LIBS = $(shell pkg-config --libs $(LIBRARIES)) -lm

files = $(sort $(shell find $(1) -type f -name '$(2)' -not -path '*/node_modules/*'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# What both programs share. inspect/trial/ is never part of it.
CORE := $(call objects,$(filter-out inspect/main.c inspect/trial/%, \
	$(call files,formats inspect reports,*.c)))
GENERATED := $(BUILD)/generated/default_registry.h

.PHONY: all deps install dist deb clean help
all: $(BUILD)/assay ## build the programs

$(BUILD)/assay: $(call objects,inspect/main.c) $(CORE)
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/obj/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(filter %/assets.o,$(CORE)): $(foreach type,json css js,$(call files,inspect reports samples,*.$(type)))

$(BUILD)/generated/default_registry.h: | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@echo '#define DEFAULT_REGISTRY "$(DEFAULT_REGISTRY)"' >$@

# Debian's names. To build and run; to test; and only for lint, fuzz and bench.
BUILD_PACKAGES := gcc libc6-dev make pkg-config libarchive-dev libssl-dev libjansson-dev zlib1g-dev \
	libcurl4-openssl-dev libisal-dev libseccomp-dev libyaml-dev ca-certificates bubblewrap
TEST_PACKAGES := check python3-pytest python3-pytest-xdist python3-jsonschema python3-cryptography \
	clang lld llvm binutils osslsigncode openssl libarchive-tools zstd xz-utils bzip2 p7zip-full zip \
	rpm dpkg-dev git patch socat ripgrep chromium fonts-dejavu-core mandoc zsh \
	cmark-gfm shellcheck util-linux
DEVELOPER_PACKAGES := clang-format clang-tidy libclang-rt-dev flake8 time
OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
PACKAGES = $(BUILD_PACKAGES) $(if $(shell command -v npm),,npm) \
	$(if $(filter-out all demo install,$(or $(OTHER_GOALS),any)),$(TEST_PACKAGES)) \
	$(if $(filter-out all demo install test,$(or $(OTHER_GOALS),any)),$(DEVELOPER_PACKAGES))
APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq

deps: ## install what the other goals on the command line need; alone, everything
	@if ! command -v apt-get >/dev/null; then \
		echo "This is not Debian. Install your system's packages for:" $(PACKAGES); \
	elif [ "$$(dpkg-query -Wf '$${db:Status-Status}\n' $(PACKAGES) 2>&1 | sort -u)" != installed ]; then \
		echo Installing $(PACKAGES); \
		$(APT) update && $(APT) install -y --no-install-recommends $(PACKAGES); \
	fi

SHARE = $(DESTDIR)$(PREFIX)/share
install: all ## install under DESTDIR and PREFIX
	install -D -t $(DESTDIR)$(PREFIX)/bin $(BUILD)/assay $(BUILD)/assay-trial
	install -D -m 644 -t $(SHARE)/doc/assay README.md LICENSE
	install -D -m 644 -t $(SHARE)/doc/assay/docs docs/*.md docs/*.png
	for kind in adapters policies; do \
		install -D -m 644 -t $(SHARE)/doc/assay/samples/$$kind samples/$$kind/* || exit; \
	done

DIST := assay-$(VERSION)
dist: ## pack the sources as build/assay-VERSION.tar.gz
	@mkdir -p $(BUILD)
	git archive --prefix=$(DIST)/ -o $(BUILD)/$(DIST).tar.gz HEAD

# libcurl is loaded on first use, so dpkg-shlibdeps cannot see it.
DEB := $(BUILD)/deb
deb: all ## make the Debian package build/assay_VERSION_ARCH.deb
	rm -rf $(DEB)
	$(MAKE) install DESTDIR=$(DEB)/root PREFIX=/usr
	strip $(DEB)/root/usr/bin/*
	gzip -9n $(DEB)/root/usr/share/man/man*/*
	mv $(DEB)/root/usr/share/doc/assay/LICENSE $(DEB)/root/usr/share/doc/assay/copyright
	install -d -m 755 $(DEB)/debian $(DEB)/root/DEBIAN
	cd $(DEB) && touch debian/control && \
	libraries=$$(dpkg-shlibdeps -O root/usr/bin/*) && printf '%s\n' \
		'Package: assay' 'Version: $(VERSION)' "Architecture: $$(dpkg --print-architecture)" \
		'Maintainer: The assay authors' 'Section: devel' 'Priority: optional' \
		"Installed-Size: $$(du -sk root/usr | cut -f1)" \
		"Depends: $${libraries#*=}, libcurl4, ca-certificates, bubblewrap" 'Suggests: nodejs' \
		'Description: read-only inspector of npm packages and native SDK archives' \
		' Says what an archive holds and who vouches for it, without running any of it.' \
		' assay-trial launches a sandbox SDK on request and records what it stops.' \
		>root/DEBIAN/control
	cd $(DEB)/root && find usr -type f | sort | xargs md5sum >DEBIAN/md5sums
	dpkg-deb --root-owner-group --build $(DEB)/root $(BUILD)

clean: ## remove everything built
	rm -rf $(BUILD)

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | expand -t 16

include $(wildcard inspect/*/*.mk samples/*.mk tests/*.mk docs/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
