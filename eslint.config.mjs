import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    languageOptions: { sourceType: "script" },
    // The agent's files share one scope, which tsc sees and ESLint does not.
    rules: {
      curly: ["error", "multi-line"],
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
    },
  },
];
