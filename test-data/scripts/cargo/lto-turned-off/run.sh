# A setting that turns LTO off does not turn pareir off.
source "$PROJECT/test-data/scripts/rust.sh"
small_program
pareir_build --config profile.release.lto=false
was_optimized demo
