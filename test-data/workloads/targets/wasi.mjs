// Runs a WASI program: node wasi.mjs PROGRAM ARGUMENTS... It sees only the files under $SCRATCH
// and beside itself.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const preopens = Object.fromEntries([process.env.SCRATCH, dirname(args[0])].map((dir) => [dir, dir]));
const wasi = new WASI({ version: "preview1", args, env: process.env, preopens });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), wasi.getImportObject());
process.exitCode = wasi.start(instance);
