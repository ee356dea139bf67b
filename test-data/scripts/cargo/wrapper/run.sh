# A wrapper of rustc, such as sccache, still sees every crate.
# each from: variable configuration
source "$PROJECT/test-data/scripts/rust.sh"
small_program '[dependencies]' 'part = { path = "part" }'
mkdir -p part/src .cargo
printf '[package]\nname = "part"\nversion = "0.1.0"\nedition = "2021"\n' >part/Cargo.toml
echo '#![no_std]' >part/src/lib.rs
printf '#!/bin/sh\necho "$*" >>%s/calls\nexec "$@"\n' "$PWD" >wrapper
chmod +x wrapper
case $from in
  variable) export RUSTC_WRAPPER=$PWD/wrapper ;;
  configuration) echo 'build.rustc-wrapper = "./wrapper"' >.cargo/config.toml ;;
esac
pareir_build
was_optimized demo
same "crates that the wrapper saw" 2 "$(count 'crate-name.(part|demo)' calls)"
