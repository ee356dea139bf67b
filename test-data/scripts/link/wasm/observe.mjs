import { readFileSync } from "node:fs";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const { exports } = new WebAssembly.Instance(module, { host: { scale: (n) => n * 2 } });
exports.__wasm_call_ctors();
console.log(Object.keys(exports).sort(), WebAssembly.Module.imports(module));
console.log(exports.renamed(3), exports.by_option());
