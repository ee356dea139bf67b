# Freestanding 32-bit code that needs no runtime library still needs none. A 64-bit shift or
# division is inline only while its second operand is a constant.
# each target: i386-none-elf thumbv7m-none-eabi
# each operation: shift divide
case $operation in
  shift) level=-Oz ;;
  divide) level=-Os ;;
esac
flags=(-ffreestanding --target="$target" "$level" -c "$operation.c")

clang "${flags[@]}" -o plain.o
llvm-nm --undefined-only plain.o >undefined
forbid . undefined "clang's own object needs a symbol"

pareir cc clang "${flags[@]}" -o small.o
llvm-nm --undefined-only small.o >undefined
forbid . undefined "the object needs a new symbol"
