# `cargo pareir size` prints a report each time, by crate, also of a program that is stripped.
# each linker: lld bfd
source "$PROJECT/test-data/scripts/rust.sh"
small_program '[package.metadata.pareir]' 'report = "report.json"'
export CARGO_PROFILE_RELEASE_STRIP=true
[[ $linker == lld ]] || export RUSTFLAGS=-Clink-arg=-fuse-ld=$linker
program=target/pareir/release/demo
cargo pareir --passes= build --quiet
before=$(text_and_data $program)
for _ in 1 2; do
  cargo pareir size --quiet >printed
  expect_line "^demo: [0-9,]+ bytes, from [0-9,]+ without" printed
  expect_line '[0-9]  demo$' printed
  expect_line 'demo::work::' printed
done
same bytes "{'before': $before, 'after': $(text_and_data $program)}" "$(json report.json 'it["bytes"]')"
must_fail cargo pareir --max-bytes 100 build 2>error
expect_line 'over --max-bytes=100' error
