# Nothing of LLVM's has to be installed.
source "$PROJECT/test-data/scripts/rust.sh"
small_program
mkdir tools
for tool in pareir cargo-pareir cc ld; do ln -s "$(command -v $tool)" tools/; done
PATH=$PWD/tools:$(rustc --print sysroot)/bin cargo pareir build 2>log
was_optimized demo
target/pareir/release/demo
