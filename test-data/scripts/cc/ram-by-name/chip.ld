MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 64K
  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 8K
}

SECTIONS {
  .vectors : { LONG(0) } > FLASH
  .ram : { KEEP(*(.text.flash_*)) } > RAM AT> FLASH
  .text : { *(.text*) } > FLASH
  /DISCARD/ : { *(.ARM.exidx*) }
}
