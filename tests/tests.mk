# Tests, linters, fuzzers and benchmarks. docs/development.md explains them.

CORES := $(shell nproc)
SUITES := $(call files,tests/unit,*_test.c)
FUZZERS := $(patsubst tests/fuzz/%_fuzz.c,%,$(call files,tests/fuzz,*_fuzz.c))
PYTEST = ASSAY_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -c tests/pytest.ini -n $(CORES)
SANITIZED = $(MAKE) -j$(CORES) BUILD=$(BUILD)/asan SANITIZE=address,undefined

.PHONY: test unit scenarios test-shared test-threads test-packaging lint format fuzz fuzzers fuzz-coverage bench FORCE
test: ## run the suites and scenarios, plain and under ASan and UBSan
	$(MAKE) -j$(CORES) all $(BUILD)/unit
	$(MAKE) unit scenarios
	$(SANITIZED) all $(BUILD)/asan/unit
	$(SANITIZED) unit
	$(SANITIZED) scenarios

unit: $(BUILD)/unit ## run the Check suites
	$(BUILD)/unit

scenarios: all ## run the command-line scenarios
	$(PYTEST) tests/scenarios

test-shared: all ## test on real packages and the data in ../shared
	$(PYTEST) tests/real

test-threads: ## run the scenarios that use threads under TSan
	$(MAKE) -j$(CORES) BUILD=$(BUILD)/tsan SANITIZE=thread $(BUILD)/tsan/assay
	ASSAY_BUILD=$(abspath $(BUILD))/tsan $(PYTHON) -m pytest -c tests/pytest.ini \
		tests/scenarios/test_threads.py

test-packaging: all ## install from the tarball, the .deb and a clone, and use the result
	$(PYTEST) tests/packaging

# Each tests/unit/NAME_test.c defines NAME_suite().
$(BUILD)/generated/suites.h: FORCE
	@mkdir -p $(@D)
	@printf 'SUITE(%s)\n' $(patsubst %_test.c,%,$(notdir $(SUITES))) >$@.new
	@cmp -s $@.new $@ || mv $@.new $@

UNIT := $(call objects,tests/unit/main.c $(SUITES))
$(UNIT): $(BUILD)/generated/suites.h
$(BUILD)/unit: $(UNIT) $(CORE)
	$(LINK) -o $@ $^ $(LIBS) $(shell pkg-config --libs check)

C_FILES = $(call files,formats inspect reports samples tests,*.[ch])
TIDIED = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

lint: $(TIDIED) ## run the formatter's check and the linters
	clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON) -m flake8 tests
	shellcheck .ci/run

$(BUILD)/tidy/%.ok: %.c .clang-tidy | $(GENERATED) $(BUILD)/generated/suites.h
	clang-tidy --quiet $< -- $(SOURCE_FLAGS) $(TIDY_FLAGS)
	@mkdir -p $(@D) && touch $@

format: ## format the C sources
	clang-format -i $(C_FILES)

FUZZ_SECONDS ?= 300
FUZZ ?= $(FUZZERS)
fuzzers: $(FUZZ:%=$(BUILD)/%_fuzz)
$(BUILD)/%_fuzz: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(CORE)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

fuzz: all ## fuzz each reader (or those in FUZZ) for FUZZ_SECONDS; 0 only replays the seeds
	$(MAKE) -j$(CORES) BUILD=$(BUILD)/fuzz CC=clang SANITIZE=address,undefined,fuzzer-no-link fuzzers
	ASSAY_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests $(PYTHON) tests/fuzz/run.py $(FUZZ_SECONDS) $(FUZZ)

COVERED := $(BUILD)/covered
fuzz-coverage: ## say how much of formats/ the corpora of `make fuzz` reach
	$(MAKE) -j$(CORES) BUILD=$(COVERED) CC=clang SANITIZE=fuzzer-no-link \
		CFLAGS='-fprofile-instr-generate -fcoverage-mapping' fuzzers
	for name in $(FUZZ); do LLVM_PROFILE_FILE=$(COVERED)/$$name.profraw \
		$(COVERED)/$${name}_fuzz -runs=0 $(BUILD)/fuzz/corpus/$$name 2>/dev/null || exit; done
	llvm-profdata merge -o $(COVERED)/all.profdata $(FUZZ:%=$(COVERED)/%.profraw)
	llvm-cov report -instr-profile $(COVERED)/all.profdata $(COVERED)/$(firstword $(FUZZ))_fuzz \
		$(FUZZ:%=-object $(COVERED)/%_fuzz) formats | awk '$$10 ~ /%/ { print $$10, $$1 }'

bench: all ## time each command beside its peer (or the groups in BENCH)
	ASSAY_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests $(PYTHON) tests/bench/run.py $(BENCH)

.SECONDARY:
