# A setting that cannot reach the code generator is an error that names it.
source "$PROJECT/test-data/scripts/rust.sh"
small_program
export RUSTC_BOOTSTRAP=1
for setting in function-sections=no debuginfo-compression=zlib; do
  if RUSTFLAGS=-Z$setting cargo pareir build 2>log; then fail "-Z$setting was dropped"; fi
  grep --quiet -- "-Z ${setting%=*}" log
done
