# A linker script puts functions in RAM by their names. Once they are skipped, by an option or in
# the source, none of their code is in flash.
build=(clang --target=arm-none-eabi -mcpu=cortex-m0 -Oz -ffunction-sections -nostdlib -fuse-ld=lld
  -T chip.ld -Wl,-e,flash_erase flash.c -o firmware)
is_all_in_ram() {
  llvm-nm firmware >symbols
  forbid '^0000.... [tT] ' symbols "code is in flash"
}

write_flash_driver
pareir cc "${build[@]}"
shares_code firmware
pareir cc --skip 'flash_*' "${build[@]}"
is_all_in_ram

write_flash_driver '__attribute__((annotate("pareir:skip")))'
pareir cc "${build[@]}"
is_all_in_ram
