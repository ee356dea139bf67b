MEMORY {
  FLASH : ORIGIN = 0, LENGTH = 256K
  RAM : ORIGIN = 0x20000000, LENGTH = 64K
}
ENTRY(reset)
SECTIONS {
  .vectors : { LONG(ORIGIN(RAM) + LENGTH(RAM)) KEEP(*(.vectors)) } > FLASH
  /* qemu loads each section at its address, so nothing has to be copied. */
  .ram : { *(.text.*work5erase*) } > RAM
  .text : { *(.text .text.* .rodata .rodata.*) } > FLASH
  /DISCARD/ : { *(.ARM.exidx*) }
}
