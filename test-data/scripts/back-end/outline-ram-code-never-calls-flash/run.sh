# Functions in a RAM section neither share code with functions in flash nor fold into them. They
# run while the flash is erased.
pareir cc clang --target=thumbv7m-none-eabi -Oz -mno-outline -c firmware.c
ld.lld -T chip.ld -e flash_a firmware.o -o image
