# A warning that only the optimized code earns is printed, and fails the build under -Werror.
write_flash_driver
flags=(--target=thumbv7em-none-eabi -Oz -fomit-frame-pointer -Wframe-larger-than=0 -c flash.c)
clang "${flags[@]}" -Werror

pareir cc clang "${flags[@]}" 2>messages
grep --quiet 'warning: .*stack frame size' messages
if pareir cc clang "${flags[@]}" -Werror 2>messages; then
  fail "-Werror is ignored"
fi
grep --quiet 'error: .*stack frame size' messages
test ! -e flash.o
