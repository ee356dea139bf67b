# `-C llvm-args` reaches the code generator.
source "$PROJECT/test-data/scripts/rust.sh"
small_program
RUSTFLAGS=-Cllvm-args=-align-all-functions=12 pareir_build
llvm-nm target/pareir/release/demo >listing
grep --quiet '000 [Tt] main$' listing
