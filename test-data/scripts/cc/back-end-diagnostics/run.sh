# What the back end says has its source line, obeys pragmas and -Werror, and is in the file of
# serialized diagnostics beside the front end's and the driver's.
flags=(-Oz -Wall -Wframe-larger-than=100 -c)
compiles_as_clang clang "${flags[@]}" frame.c --serialize-diagnostics frame.dia -lunused
for warning in 'unused variable' 'stack frame size' 'this is slow' 'input unused'; do
  grep --text --quiet "$warning" ../ours/frame.dia
done
compiles_as_clang clang "${flags[@]}" allowed.c --serialize-diagnostics allowed.dia -lunused -save-temps
compiles_as_clang clang "${flags[@]}" allowed.c -Werror
compiles_as_clang clang "${flags[@]}" frame.c -Rpass-analysis=prologepilog
compiles_as_clang clang "${flags[@]}" frame.c -S -o -
as_clang clang "${flags[@]}" frame.c allowed.c -Werror=frame-larger-than
as_clang clang "${flags[@]}" allowed.c -o missing/allowed.o
as_clang clang -Oz allowed.c -nostdlib -fuse-ld=lld -save-temps
cp frame.c stdin
compiles_as_clang clang "${flags[@]}" -x c - -o piped.o

# The object is still optimized, also beside a file that fails, and from a source that is a pipe.
write_flash_driver
cat flash.c frame.c >both.c
pareir cc clang "${flags[@]}" both.c 2>messages
shares_code both.o
grep --quiet '^both.c:.* stack frame size' messages
rm both.o
if pareir cc clang "${flags[@]}" -Werror=attribute-warning both.c flash.c 2>messages; then
  fail "an error of the back end is lost"
fi
test ! -e both.o
shares_code flash.o
pareir cc clang "${flags[@]}" -Wno-attribute-warning -x c <(cat both.c) -o piped.o 2>messages
shares_code piped.o
