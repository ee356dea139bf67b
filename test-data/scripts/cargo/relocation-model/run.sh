# Under RWPI, a static is addressed through r9.
source "$PROJECT/test-data/scripts/rust.sh"
bare_program
target=thumbv7em-none-eabi
RUSTFLAGS=-Crelocation-model=ropi-rwpi pareir_build --target $target
llvm-objdump --disassemble target/pareir/$target/release/demo >listing
grep --quiet r9 listing
