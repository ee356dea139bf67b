# Under `-mthread-model single`, no function needs a library for atomics, and all compute the same.
need qemu-arm qemu-user
flags=(-mthread-model single -Oz -Wno-atomic-alignment atomics.c)
clang --target=thumbv6m-none-eabi "${flags[@]}" -c -o plain.o
pareir cc --skip main clang --target=thumbv6m-none-eabi "${flags[@]}" -c -o small.o
same "undefined symbols" "$(llvm-nm -uj plain.o)" "$(llvm-nm -uj small.o)"

pareir cc clang --target=armv8a-none-eabihf "${flags[@]}" -nostdlib -fuse-ld=lld -o program
llvm-objdump --disassemble program >code
forbid 'ldrex|ldaex|dmb' code "an instruction is still atomic"
qemu-arm -cpu max program
