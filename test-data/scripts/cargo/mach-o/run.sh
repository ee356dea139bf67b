# lld cannot be a back end for Mach-O, so llc generates the code from rustc's own fat LTO.
source "$PROJECT/test-data/scripts/rust.sh"
bare_program
target=aarch64-apple-darwin
export RUSTFLAGS='-Clinker=rust-lld -Clink-args=-e -Clink-args=__start'
pareir_build --target $target
was_optimized demo
llvm-objdump --disassemble target/pareir/$target/release/demo >listing
grep --quiet 'str.*w0' listing
