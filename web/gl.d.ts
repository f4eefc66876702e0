// The globals of miniquad's gl.js that the page uses.

declare const wasm_memory: { buffer: ArrayBuffer };
declare const importObject: { env: object };
declare function load(path: string): void;
