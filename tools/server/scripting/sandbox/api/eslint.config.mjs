import js from "@eslint/js";

export default [
  js.configs.recommended,
  { files: ["*.js"], languageOptions: { ecmaVersion: 2022, sourceType: "script" } },
  {
    rules: {
      // The files share one scope, which the type checker knows.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "no-var": "error",
      "prefer-const": "error",
      eqeqeq: "error",
      "max-len": ["error", 120],
    },
  },
];
