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

CFLAGS ?= -O2 -g
ifdef SANITIZE
MODE_FLAGS := -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 \
	-DASSAY_SANITIZED
else
MODE_FLAGS := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
endif
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -DASSAY_VERSION='"$(VERSION)"' -I. -I$(BUILD)/generated \
	$(shell pkg-config --silence-errors --cflags $(LIBRARIES) libcurl)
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

.PHONY: all clean help
all: $(BUILD)/assay ## build the programs

$(BUILD)/assay: $(call objects,inspect/main.c) $(CORE)
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/obj/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(filter %/assets.o,$(CORE)): $(foreach type,json css js,$(call files,inspect reports samples,*.$(type)))

$(BUILD)/generated/default_registry.h:
	@mkdir -p $(@D)
	@echo '#define DEFAULT_REGISTRY "$(DEFAULT_REGISTRY)"' >$@

clean: ## remove everything built
	rm -rf $(BUILD)

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | expand -t 16

include $(wildcard inspect/*/*.mk samples/*.mk tests/*.mk docs/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
