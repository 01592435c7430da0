# The sample SDK, packed as npm would pack it.

SAMPLE := $(BUILD)/sample-sandbox-sdk-1.0.0.tgz
SAMPLE_ROOT := $(BUILD)/sample/package

$(SAMPLE): $(wildcard samples/sdk/*) | $(GENERATED)
	rm -rf $(SAMPLE_ROOT) && mkdir -p $(SAMPLE_ROOT)/bin
	cp $(filter-out %.c,$^) $(SAMPLE_ROOT)
	$(CC) $(WARNINGS) -O2 -s -o $(SAMPLE_ROOT)/bin/launcher samples/sdk/launcher.c
	cd $(SAMPLE_ROOT)/bin && sha256sum launcher >launcher.sha256
	tar -czf $@ -C $(dir $(SAMPLE_ROOT)) --sort=name --owner=0 --group=0 --mtime=@0 package

.PHONY: demo
demo: all $(SAMPLE) ## build, and inspect the sample SDK
	$(BUILD)/assay $(SAMPLE)
