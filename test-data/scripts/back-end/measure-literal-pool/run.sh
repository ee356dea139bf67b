# `--measure` either compiles what the real build does or points to `--llc`. On Cortex-M0, the
# literal pool of `ldr r2, =symbol` is in reach only with a section for each function.
flags=(--target=arm-none-eabi -mcpu=cortex-m0 -Oz -ffunction-sections -c handler.c)
clang "${flags[@]}"
clang "${flags[@]}" -emit-llvm
if ! pareir opt handler.bc -Oz --measure -o output.bc 2>message; then
  grep --quiet -- --llc message || fail "the message does not mention --llc: $(<message)"
fi
