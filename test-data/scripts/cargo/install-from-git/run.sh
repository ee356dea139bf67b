# A package that is installed from elsewhere is optimized, with its own options.
source "$PROJECT/test-data/scripts/rust.sh"
need git git
small_program '[package.metadata.pareir]' "stats = \"$PWD/stats.json\""
git init --quiet
git add Cargo.toml src
git -c user.name=test -c user.email=test@example.invalid commit --quiet --message=first
cargo=$(rustc --print sysroot)/bin/cargo
CARGO_HOME=$PWD/home RUSTC=${cargo%/*}/rustc "$cargo" pareir install --git "file://$PWD" --root installed 2>log
was_optimized demo
installed/bin/demo
test -s stats.json
