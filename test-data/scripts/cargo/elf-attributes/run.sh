# The program says the same about its processor as the plain build.
# each target: riscv32imac-unknown-none-elf riscv64gc-unknown-none-elf thumbv6m-none-eabi thumbv7em-none-eabihf thumbv8m.main-none-eabihf aarch64-unknown-none
source "$PROJECT/test-data/scripts/rust.sh"
bare_program
build_both --target "$target"
diff <(elf_attributes "target/$target/release/demo") <(elf_attributes "target/pareir/$target/release/demo")
