# Help and the version need no package.
source "$PROJECT/test-data/scripts/rust.sh"
cargo pareir --help >listing
grep --quiet 'Usage: cargo pareir' listing
same version "cargo-$(pareir --version)" "$(cargo pareir --version)"
for command in build run test bench install; do
  cargo pareir $command --help >help
  grep --quiet "Usage: cargo $command" help
done
