# PAREIR_LLC names the code generator, and rustc's settings reach it.
source "$PROJECT/test-data/scripts/rust.sh"
small_program
printf '#!/bin/sh\necho "$*" >>%s/calls\nexec llc "$@"\n' "$PWD" >spy
chmod +x spy
PAREIR_LLC=$PWD/spy RUSTFLAGS=-Ctarget-cpu=nehalem pareir_build
grep --quiet -- '-mcpu=nehalem.*-filetype=obj' calls
target/pareir/release/demo

printf '#!/bin/sh\necho LLVM version 14.0.6\n' >old
chmod +x old
if PAREIR_LLC=$PWD/old cargo pareir build 2>log; then fail "an llc older than rustc was used"; fi
grep --quiet 'needs the llc of LLVM .* or later' log
