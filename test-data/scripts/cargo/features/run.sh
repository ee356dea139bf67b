# Features reach code that has none of its own, under LLVM's names for them.
source "$PROJECT/test-data/scripts/rust.sh"
small_program
printf '#!/bin/sh\necho "$*" >>%s/calls\nexec llc "$@"\n' "$PWD" >spy
chmod +x spy
PAREIR_LLC=$PWD/spy RUSTFLAGS=-Ctarget-feature=+bmi1 pareir_build
grep --quiet --extended-regexp -- '-mattr=[^ ]*[+]bmi[, ]' calls
forbid 'not a recognized' log "LLVM got one of rustc's names"
