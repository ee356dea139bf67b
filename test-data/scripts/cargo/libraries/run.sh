# A library for C is optimized, alone or beside others. GNU's linker takes it, and an rlib beside it
# still serves a plain rustc.
# each types: cdylib staticlib cdylib,staticlib cdylib,rlib staticlib,rlib
source "$PROJECT/test-data/scripts/rust.sh"
package demo '[lib]' "crate-type = [\"${types//,/\", \"}\"]"
{
  repeats
  echo '#[no_mangle] pub extern "C" fn api(value: u32) -> usize {'
  echo '    format!("{:?}", [work::all(value); 3]).len()'
  echo '}'
} >src/lib.rs
echo 'unsigned long api(unsigned); int main(void) { return api(2) != 12; }' >main.c
build_both

if [[ $types == *cdylib* ]]; then
  was_optimized libdemo.so
  smaller text_and_data target/{release,pareir/release}/libdemo.so
  same exports "$(exports target/release/libdemo.so)" "$(exports target/pareir/release/libdemo.so)"
  cc main.c "$PWD/target/pareir/release/libdemo.so" -o dynamic
  ./dynamic
fi
if [[ $types == *staticlib* ]]; then
  was_optimized libdemo.a
  cc -fno-use-linker-plugin -Wl,--gc-sections main.c target/release/libdemo.a -o plain
  cc -fno-use-linker-plugin -Wl,--gc-sections main.c target/pareir/release/libdemo.a -o ours
  smaller text_and_data plain ours
  ./ours
fi
if [[ $types == *rlib* ]]; then
  echo 'fn main() { assert_eq!(demo::work::all(2), 24) }' >user.rs
  rustc user.rs --edition 2021 -Clink-arg=-fuse-ld=bfd --extern demo=target/pareir/release/libdemo.rlib
  ./user
fi
