# Functions that only the linker script sends to RAM share no code with their twins in flash. The
# script makes lld refuse any reference between the two.
# each partitions: 1 8
flags=(--target=thumbv7m-none-eabi -Oz -mno-outline -flto -ffunction-sections)
clang "${flags[@]}" -c firmware.c
pareir link --partitions "$partitions" clang "${flags[@]}" -nostdlib -T chip.ld firmware.o -o image
for name in a b c; do
  same "section of ram_$name" .ram "$(section_of "ram_$name" image)"
  same "section of flash_$name" .text "$(section_of "flash_$name" image)"
done
