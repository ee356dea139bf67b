/* Fits two of qemu's boards: microbit with 64 KiB of memory, and mps2-an385. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 64K
}

ENTRY(reset)

SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > FLASH
  .text : { *(.text .text.*) } > FLASH
  .rodata : { *(.rodata .rodata.*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx .ARM.exidx.*) } > FLASH

  /* Nothing refers to a record but the bounds of this table. */
  .records : ALIGN(4) {
    records_start = .;
    KEEP(*(.records))
    records_end = .;
  } > FLASH

  .data : ALIGN(4) {
    data_start = .;
    *(.ram_code)
    *(.data .data.*)
    . = ALIGN(4);
    data_end = .;
  } > RAM AT > FLASH
  data_in_flash = LOADADDR(.data);

  .bss (NOLOAD) : ALIGN(4) {
    bss_start = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(4);
    bss_end = .;
  } > RAM

  stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
