# Programs, examples, tests and benchmarks are each optimized, and work. Unwinding does too.
source "$PROJECT/test-data/scripts/rust.sh"
package demo '[[bench]]' 'name = "timing"' 'harness = false'
mkdir examples benches
{
  echo '/// ```'
  echo '/// assert_eq!(demo::work::all(2), 24);'
  echo '/// ```'
  repeats
  echo '#[test] #[should_panic] fn unwinds() { assert_eq!(work::all(2), 0) }'
} >src/lib.rs
cat >src/main.rs <<'END'
fn main() {
    assert!(std::panic::catch_unwind(|| panic!("caught")).is_err());
    println!("{} {:?}", demo::work::all(2), Vec::from_iter(std::env::args().skip(1)));
}
END
cp src/main.rs examples/sample.rs
cp src/main.rs benches/timing.rs

build_both --bins --examples
was_optimized demo
was_optimized sample
smaller text_and_data target/release/demo target/pareir/release/demo
smaller text_and_data target/release/examples/sample target/pareir/release/examples/sample
same output '24 ["a", "-r"]' "$(cargo pareir run --quiet a -r 2>log)"
forbid Optimized log "a quiet build has a status line"

cargo test --release --lib 2>plain-log >/dev/null
cargo pareir test 2>log >results
same "tests that passed" 2 "$(count ' \.\.\. ok$' results)"
was_optimized 'demo-[0-9a-f]{16}'
test_program() { sed -n 's/.*unittests src.lib.rs (\(.*\))/\1/p' "$1"; }
smaller text_and_data "$(test_program plain-log)" "$(test_program log)"

same benchmark '24 ["--bench"]' "$(cargo pareir bench --bench timing 2>log)"
was_optimized timing

cargo pareir install --path . --root installed 2>log
cmp installed/bin/demo target/pareir/release/demo
