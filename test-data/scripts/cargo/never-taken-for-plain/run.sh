# Wherever the two builds put their files, each gives its own program.
# each shared: build-dir target-dir
source "$PROJECT/test-data/scripts/rust.sh"
small_program
options=()
plain=target/release/demo ours=target/pareir/release/demo
case $shared in
  build-dir) export CARGO_BUILD_BUILD_DIR=$PWD/intermediate ;;
  target-dir) options=(--target-dir both) plain=both/release/demo ours=both/release/demo ;;
esac
for _ in 1 2; do
  cargo build --quiet --release "${options[@]}"
  same "outlined functions in the plain build" 0 "$(outlined_count $plain)"
  pareir_build "${options[@]}"
  (($(outlined_count $ours) > 0)) || fail "the plain build was taken for ours"
done
