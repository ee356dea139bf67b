# Firmware with a linker script and an FPU runs under qemu, with the plain build's attributes.
# A function that the script sends to RAM by its name stays whole.
source "$PROJECT/test-data/scripts/rust.sh"
need qemu-system-arm qemu-system-arm
use_cross_toolchain
package demo
mv firmware.rs src/main.rs
repeats >>src/main.rs
target=thumbv7em-none-eabihf
export RUSTC_BOOTSTRAP=1 CARGO_PROFILE_RELEASE_PANIC=abort
export RUSTFLAGS='-Ctarget-cpu=cortex-m4 -Clink-arg=-Tlink.x'
build_both --target $target -Zbuild-std=core
plain=target/$target/release/demo ours=target/pareir/$target/release/demo

run() { qemu-system-arm -machine mps2-an386 -nographic -semihosting -kernel "$1" 2>&1; }
same output '[2, 12, 24, 38] 19.000' "$(run $ours)"
same "plain output" "$(run $plain)" "$(run $ours)"
diff <(elf_attributes $plain) <(elf_attributes $ours)
no_larger text_and_data $plain $ours
llvm-objdump --disassemble --section=.ram $ours >in-ram
grep --quiet 'work5erase' in-ram
forbid 'outlined[.]' in-ram "code in RAM calls shared code in flash"
