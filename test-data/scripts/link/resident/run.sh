# One resident process serves every link of a program. It gives a cold link's bytes, a failed link's
# message and status, and make's tokens back.
need make make
use_own_residents
compile_steps -Oz
link() {
  pareir link --partitions 8 "$@" clang -flto -rdynamic step?.o -o program
}
relinks_as_cold() {
  link --no-cache
  mv program cold
  link --resident
  cmp cold program
}

relinks_as_cold
sed -i 's/i < 64/i < 63/' step2.c
clang -flto -Oz -c step2.c
relinks_as_cold

mv step3.o absent
status=0
link --resident 2>errors || status=$?
same "status" 1 "$status"
grep --quiet 'undefined symbol: step3' errors || fail "the message is missing: $(<errors)"
mv absent step3.o

printf 'all:\n\t+%s\n' 'pareir link --partitions 8 --resident --no-cache clang -flto -rdynamic step?.o -o program' >Makefile
make --silent -j2 2>&1 | tee errors
same "messages" "" "$(<errors)"
cmp cold program
same "resident processes" 1 "$(resident_count)"
