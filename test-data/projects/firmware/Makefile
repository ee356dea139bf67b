# `cargo xtask projects` unpacks lwip, littlefs2-sys and board beside this file, and sets the flags.
LITTLEFS = littlefs2-sys/littlefs
SOURCES = $(wildcard *.c board/*.c $(LITTLEFS)/*.c lwip/src/core/*.c lwip/src/core/ipv4/*.c) \
          lwip/src/netif/ethernet.c
OBJECTS = $(SOURCES:.c=.o)
CPPFLAGS = -MMD -DNDEBUG -I. -Iboard -I$(LITTLEFS) -Ilwip/src/include \
           -DLFS_NO_MALLOC -DLFS_NO_DEBUG -DLFS_NO_WARN -DLFS_NO_ERROR

firmware.elf: $(OBJECTS) board/link.ld
	$(CC) $(CFLAGS) $(LDFLAGS) -nostdlib -T board/link.ld -Wl,--gc-sections $(OBJECTS) -lc_nano -lgcc -o $@

-include $(OBJECTS:.o=.d)
