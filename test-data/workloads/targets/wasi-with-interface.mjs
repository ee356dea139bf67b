// Like wasi.mjs, but first prints the program's imports and exports, sorted.
import { readFileSync, writeSync } from "node:fs";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const imports = WebAssembly.Module.imports(module).map(({ module, name }) => `import ${module} ${name}\n`);
const exports = WebAssembly.Module.exports(module).map(({ kind, name }) => `export ${kind} ${name}\n`);
writeSync(1, [...imports, ...exports].sort().join(""));
await import("./wasi.mjs");
