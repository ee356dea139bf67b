// Runs a WASI program: node wasi.mjs PROGRAM ARGUMENTS... It sees only the files under $SCRATCH,
// beside itself and in the workloads. If it starts in $SCRATCH, relative paths work too.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const workloads = dirname(dirname(fileURLToPath(import.meta.url)));
const visible = [process.env.SCRATCH, dirname(args[0]), workloads];
const preopens = Object.fromEntries(visible.map((dir) => [dir, dir]));
if (process.cwd() === process.env.SCRATCH) preopens["."] = process.env.SCRATCH;
const wasi = new WASI({ version: "preview1", args, env: process.env, preopens });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), wasi.getImportObject());
process.exitCode = wasi.start(instance);
