# Any linker makes the program, and gets the arguments that rustc would have given it.
# each flags: -Clink-arg=-fuse-ld=bfd -Clinker=clang -Clinker=ld.lld -Clinker=ld -Clinker-flavor=ld -Crpath
source "$PROJECT/test-data/scripts/rust.sh"
package demo '[lib]' 'crate-type = ["cdylib"]'
{
  echo '#![no_std]'
  echo '#[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }'
  echo '#[no_mangle] pub extern "C" fn api(value: u32) -> u32 { work::all(value) }'
  repeats
} >src/lib.rs
export CARGO_PROFILE_RELEASE_PANIC=abort RUSTFLAGS="$flags --print=link-args"
options() { grep -oE '"-[^"]*"' "$1" | grep -vE 'plugin-opt|version-script' | xargs; }

cargo build --quiet --release >plain-arguments
pareir_build >our-arguments
same "options" "$(options plain-arguments)" "$(options our-arguments)"
smaller code target/{release,pareir/release}/libdemo.so
echo 'unsigned api(unsigned); int main(void) { return api(2) != 24; }' >main.c
cc main.c "$PWD/target/pareir/release/libdemo.so" -o program
./program
