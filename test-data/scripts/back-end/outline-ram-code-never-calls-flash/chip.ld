SECTIONS {
  .text 0x1000 : { *(.text*) }
  .ram 0x20000 : { *(.ram) }
  .ram2 0x30000 : { *(.ram2) }
}
NOCROSSREFS(.text .ram .ram2)
ASSERT(ram_a >= 0x20000 && fast_a >= 0x30000, "a function was folded into flash")
