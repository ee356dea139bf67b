# What pareir cannot optimize is built as usual, with a warning that says why.
source "$PROJECT/test-data/scripts/rust.sh"
package demo '[lib]' 'crate-type = ["dylib"]'
repeats >src/lib.rs
pareir_build
grep --quiet '^warning: pareir leaves `demo` alone: .*dynamically' log
test -s target/pareir/release/libdemo.so

mkdir program && cd program
package program '[dependencies]' 'part = { path = "part" }'
mkdir -p part/src
printf '[package]\nname = "part"\nversion = "0.1.0"\nedition = "2021"\n' >part/Cargo.toml
repeats >part/src/lib.rs
echo 'fn main() { assert_eq!(part::work::all(2), 24) }' >src/main.rs
RUSTFLAGS='-Cprefer-dynamic -Clink-arg=-fuse-ld=bfd' cargo pareir run 2>log
grep --quiet '^warning: pareir leaves `program` alone: .*dynamically' log
