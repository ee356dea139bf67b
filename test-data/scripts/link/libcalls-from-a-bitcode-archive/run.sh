# Helpers that only the back end calls, defined in a bitcode archive as functions and aliases, are
# still there and do not call themselves.
flags=(--target=thumbv6m-none-eabi -Oz -flto -w)
clang "${flags[@]}" -ffreestanding -c runtime.c
clang "${flags[@]}" -c main.c
llvm-ar rcs libruntime.a runtime.o
pareir link clang "${flags[@]}" -nostdlib main.o libruntime.a -o image \
  -Wl,-e,start,--defsym=here=0x1000,--defsym=there=0x2000
llvm-objdump -d image >listing
same calls 2 "$(count '\sbl\s' listing)"
