import js from "@eslint/js";

export default [
  { ignores: [".venv/"] },
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the globals
      eqeqeq: ["error", "smart"],
      "no-shadow": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Text from users stays text.",
        })),
      ],
    },
  },
];
