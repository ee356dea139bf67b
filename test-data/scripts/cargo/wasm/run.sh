# A library laid out as for wasm-pack runs under node, and keeps its imports, exports and sections.
# each types: cdylib cdylib,rlib
source "$PROJECT/test-data/scripts/rust.sh"
need node nodejs
use_cross_toolchain
package demo '[lib]' "crate-type = [\"${types//,/\", \"}\"]"
cat - <(repeats) >src/lib.rs <<'END'
#[link(wasm_import_module = "host")]
extern "C" { fn print(text: *const u8, length: usize); }
#[link_section = "notes"]
pub static NOTE: [u8; 4] = *b"kept";
#[no_mangle]
pub extern "C" fn run(count: u32) {
    let map = std::collections::BTreeMap::from_iter((0..count).map(|n| (work::all(n), n as f32 / 3.0)));
    let text = format!("{map:?}");
    unsafe { print(text.as_ptr(), text.len()) }
}
END
cat >run.js <<'END'
const code = new WebAssembly.Module(require("fs").readFileSync(process.argv[2]));
const text = (bytes) => Buffer.from(bytes).toString();
const print = (start, length) => console.log(text(exported.memory.buffer.slice(start, start + length)));
const exported = new WebAssembly.Instance(code, { host: { print } }).exports;
console.log(Object.keys(exported).sort(), WebAssembly.Module.customSections(code, "notes").map(text));
exported.run(20);
END
target=wasm32-unknown-unknown
export CARGO_PROFILE_RELEASE_STRIP=true
build_both --target $target
plain=target/$target/release/demo.wasm ours=target/pareir/$target/release/demo.wasm
node run.js $plain >expected
grep --quiet "'kept'" expected
diff expected <(node run.js $ours)
smaller file_size $plain $ours
