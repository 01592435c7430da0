# assay-trial, and the static probe that is built into it.

all: $(BUILD)/assay-trial

PROBE := $(BUILD)/probe
PROBE_SOURCES := inspect/trial/linux/probe.c inspect/trial/linux/attempts.c
TRIAL := $(call objects,$(filter-out inspect/trial/linux/probe.c,$(call files,inspect/trial,*.c)))

$(BUILD)/assay-trial: $(TRIAL) $(CORE)
	$(LINK) -o $@ $^ $(LIBS)

# It runs in strangers' sandboxes, so it needs no library there and takes no sanitizer.
$(PROBE): $(PROBE_SOURCES) inspect/trial/linux/attempts.h inspect/trial/linux/layout.h
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(HARDENING) -Os -static-pie -s -Wl,--gc-sections \
		-o $@ $(PROBE_SOURCES)

$(call objects,inspect/trial/linux/assets.c): $(PROBE)
$(call objects,inspect/trial/linux/assets.c): private SOURCE_FLAGS += -DPROBE_FILE='"$(PROBE)"'
$(BUILD)/tidy/inspect/trial/linux/assets.ok: SOURCE_FLAGS += -DPROBE_FILE='"$(PROBE)"'
