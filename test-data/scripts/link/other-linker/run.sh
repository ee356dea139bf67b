# With another linker than lld, the link works or the message names that linker.
# each linker: bfd gold
need "ld.$linker" binutils
clang -Oz -flto -c main.c
if pareir link clang -flto -fuse-ld="$linker" main.o -o program 2>errors; then
  ./program
else
  grep --quiet -E "fuse-ld|$linker" errors || fail "the linker is not named: $(<errors)"
fi
