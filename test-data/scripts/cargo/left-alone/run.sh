# What pareir cannot optimize is built as usual, with a warning that says why.
source "$PROJECT/test-data/scripts/rust.sh"
package demo '[lib]' 'crate-type = ["dylib"]'
repeats >src/lib.rs
pareir_build
grep --quiet '^warning: pareir leaves `demo` alone: .*dynamically' log
test -s target/pareir/release/libdemo.so
