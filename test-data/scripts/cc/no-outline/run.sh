# Under -mno-outline, no function calls outlined or merged code, in `cc` or in `link`.
write_flash_driver
cat twins.c >>flash.c
flags=(--target=arm-none-eabi -mcpu=cortex-m4 -Oz)
link=(-flto -nostdlib -Wl,-e,flash_erase,-u,flash_write,-u,flash_lock,-u,left,-u,right)

# Every branch to another function names it.
makes_no_calls() {
  llvm-objdump --disassemble --reloc "$1" >code
  forbid 'R_ARM_THM_(CALL|JUMP)|\sbl\s|\sb([.]w)?\s.*<[^+]*>' code "$1 calls shared code"
}

pareir cc clang "${flags[@]}" -c flash.c
shares_code flash.o
grep --quiet '[.]shared$' symbols || fail "the twins are not merged even where they may be"
pareir cc clang "${flags[@]}" -mno-outline -c flash.c
makes_no_calls flash.o

pareir link clang "${flags[@]}" "${link[@]}" flash.c -o program
llvm-nm program >symbols
grep --quiet '[.]shared$' symbols || fail "the link merges nothing even where it may"
pareir link clang "${flags[@]}" "${link[@]}" -mno-outline flash.c -o program
makes_no_calls program
