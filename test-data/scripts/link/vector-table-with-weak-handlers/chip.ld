ENTRY(reset)
reg = 0x40000000;
SECTIONS {
  .vectors 0 : { KEEP(*(.vectors)) }
  .text : { *(.text*) }
  /DISCARD/ : { *(.ARM.exidx*) }
}
