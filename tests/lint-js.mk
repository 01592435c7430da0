# ESLint, and the TypeScript compiler over the JSDoc types. The tools are installed under $(BUILD).

JS_TOOLS := eslint@9.39.5 @eslint/js@9.39.5 globals@17.15.1 typescript@5.9.3 @types/node@22.18.0
JS_HOME := $(abspath $(BUILD))/js-tools

.PHONY: lint-js
lint: lint-js
lint-js: $(JS_HOME)/installed ## lint and type-check the JavaScript
	NODE_PATH=$(JS_HOME)/node_modules $(JS_HOME)/node_modules/.bin/eslint --max-warnings 0 \
		--config .eslint.config.cjs $(call files,inspect reports samples tests,*js)
	$(JS_HOME)/node_modules/.bin/tsc --project .tsconfig.json \
		--typeRoots $(JS_HOME)/node_modules/@types

$(JS_HOME)/installed: tests/lint-js.mk
	@mkdir -p $(@D)
	npm install --prefix $(@D) --silent --no-save --ignore-scripts --no-audit --no-fund $(JS_TOOLS)
	@touch $@
