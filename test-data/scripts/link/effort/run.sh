# Each effort gives a working program that is no larger than the one before, on any number of
# threads. The cache answers for a search, and after an edit for most of it.
cp "$PROJECT"/test-data/scripts/stack-machine.c .
clang -Oz -flto -fno-asynchronous-unwind-tables -c stack-machine.c
link=(clang -Oz -flto stack-machine.o -Wl,--gc-sections)
"${link[@]}" -fuse-ld=lld -o plain
previous=plain
for effort in low default max; do
  pareir link --effort=$effort --stats stats.json "${link[@]}" -o $effort
  same "output at $effort effort" "$(./plain)" "$(./$effort)"
  no_larger text_and_data $previous $effort
  previous=$effort
done
(($(text_and_data default) < $(text_and_data low))) || fail "the fixed rules saved nothing"

mv max searched
pareir link --effort=max --stats stats.json "${link[@]}" -o max
ran_no_jobs
pareir link --effort=max --no-cache -j1 "${link[@]}" -o max
cmp searched max

if pareir link --effort=max --passes=tidy "${link[@]}" -o max 2>log; then fail "both were taken"; fi
grep --quiet 'cannot be used with --passes' log
