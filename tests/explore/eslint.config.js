import css from "@eslint/css";
import js from "@eslint/js";

const readable = (names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default [
  {
    files: ["share/explore/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      ...js.configs.recommended.rules,
      // The scripts share one scope, which only TypeScript sees whole.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      // A program's text must never be read as markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({ property })),
      ],
    },
  },
  {
    files: ["share/explore/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      ...css.configs.recommended.rules,
      // A browser without these only looks a little plainer.
      "css/use-baseline": ["error", { available: "newly", allowProperties: ["accent-color", "user-select", "overflow-anchor"] }],
    },
  },
  {
    files: ["tests/explore/*.js"],
    languageOptions: { globals: readable(["Buffer", "document", "getComputedStyle", "process", "window"]) },
    rules: js.configs.recommended.rules,
  },
];
