# A job that fails gives lld's message each time, and leaves no program and no scratch files.
clang -Oz -flto -c main.c
mkdir tmp
for attempt in cold warm; do
  ! TMPDIR=$PWD/tmp pareir link clang -flto main.o -o program 2>errors || fail "the $attempt link succeeds"
  grep --quiet "invalid instruction mnemonic" errors || fail "not lld's message: $(<errors)"
  [[ ! -e program ]] || fail "there is a program"
  same "scratch files" "" "$(ls -A tmp)"
done
