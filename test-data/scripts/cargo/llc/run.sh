# PAREIR_LLC names the code generator, and rustc's settings reach it.
source "$PROJECT/test-data/scripts/rust.sh"
small_program
printf '#!/bin/sh\necho "$*" >>%s/calls\nexec llc "$@"\n' "$PWD" >spy
chmod +x spy
PAREIR_LLC=$PWD/spy RUSTFLAGS=-Ctarget-cpu=nehalem pareir_build
grep --quiet -- '-mcpu=nehalem.*-filetype=obj' calls
target/pareir/release/demo
