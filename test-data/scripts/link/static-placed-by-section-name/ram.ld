SECTIONS { .ram : { *(.text.erase) } } INSERT AFTER .text;
SECTIONS { .backup : { *(.data.status) } } INSERT AFTER .data;
