import js from "@eslint/js";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  // tsc knows the browser's names, and reports any other.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": ["error", { destructuring: "all" }] } },
];
