// The globals of miniquad's gl.js that the page uses.

declare let wasm_memory: { buffer: ArrayBuffer };
declare let wasm_exports: { memory: { buffer: ArrayBuffer }; main(): void; arcade_check_import(game: number): number };
declare const importObject: { env: { init_webgl(version: number): void } };
declare function add_missing_functions_stabs(module: WebAssembly.Module): void;
