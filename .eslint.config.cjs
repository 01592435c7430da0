// Run by `make lint-js`, which puts these packages on NODE_PATH.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { ignores: ["reports/**"], languageOptions: { globals: globals.node } },
  {
    files: ["reports/**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: {
      "max-len": ["error", { code: 100, ignoreStrings: true }],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Package text must never be parsed as markup.",
        })),
      ],
    },
  },
  { files: ["tests/**/*.cjs"], languageOptions: { globals: globals.browser } },
];
