# An older clang's records and traces are whole too. Its back end forgets the exception model of IR,
# so such a file is left to it, with a warning.
# each version: 14 16 19
clang=clang-$version
need "$clang" "$clang"
compiles_as_clang "$clang" -Oz -g -grecord-command-line -fsave-optimization-record -c catches.cpp
compiles_as_clang "$clang" -Oz --target=x86_64-windows-msvc -mno-incremental-linker-compatible \
  -g -gcodeview -c "$PWD/catches.cpp"

pareir cc "$clang" -Oz -c catches.cpp -ftime-trace -ftime-trace-granularity=0
for step in Frontend CodeGenPasses; do
  grep --quiet "\"$step\"" catches.json || fail "the trace lacks $step"
done

"$clang" -Oz -fsjlj-exceptions -c catches.cpp -o plain.o
pareir cc "$clang" -Oz -fsjlj-exceptions -c catches.cpp 2>messages
cmp plain.o catches.o
grep --quiet 'warning: .* compiles catches.cpp without pareir' messages
