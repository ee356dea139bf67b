# A panic under parse_orders names that function, and never parse_users alone.
# each debug: true line-tables-only
source "$PROJECT/test-data/scripts/rust.sh"
package demo
mv parsers.rs src/main.rs
export CARGO_PROFILE_RELEASE_DEBUG=$debug CARGO_PROFILE_RELEASE_PANIC=abort
program=target/pareir/release/demo
cargo pareir --map demo.map build --quiet
(RUST_BACKTRACE=1 $program >/dev/null || true) 2>trace
expect_line '[.]shared|\[shared\]' trace
expect_line 'parse_orders$' trace
forbid 'demo::parse_users$' trace "the trace blames a function that is not running"

llvm-objcopy --strip-all $program stripped
(RUST_BACKTRACE=full ./stripped >/dev/null || true) 2>trace
pareir explain stripped --map demo.map <trace >explained
expect_line 'for 1 of 2 copies' explained
expect_line '^ +(demo::)?parse_orders at .*main.rs:' explained
forbid '^ +(demo::)?parse_users at' explained "the other copy is listed"
