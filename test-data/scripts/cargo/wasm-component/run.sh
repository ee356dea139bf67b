# For wasm32-wasip2 the result is a component, as in a plain build.
source "$PROJECT/test-data/scripts/rust.sh"
bare_program
sed -i 's/fn _start(value: i32) { unsafe { VALUE = value } }/fn _start() {}/' src/main.rs
target=wasm32-wasip2
RUSTFLAGS=-Clink-self-contained=no build_both --target $target
cmp --bytes=8 target/{$target,pareir/$target}/release/demo.wasm
