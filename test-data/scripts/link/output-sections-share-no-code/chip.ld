ENTRY(reset)
SECTIONS {
  .ram 0x20000 : { *(.text.ram_a .text.ram_b .text.ram_c) }
  .text 0x30000 : { *(.text*) }
  .data 0x40000 : { *(.data*) *(.rodata*) }
  /DISCARD/ : { *(.ARM.exidx*) }
}
NOCROSSREFS(.text .ram)
