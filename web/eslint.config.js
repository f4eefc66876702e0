import js from "@eslint/js";

// tsc knows the globals of each file, and reports undefined names itself.
export default [js.configs.recommended, { rules: { "no-undef": "off", eqeqeq: "error" } }];
