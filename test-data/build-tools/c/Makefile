CFLAGS = -Oz
CPPFLAGS = -MMD -DZ_HAVE_UNISTD_H -Izlib
OBJECTS = $(patsubst %.c,%.o,driver.c $(wildcard zlib/*.c))

program: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

-include $(OBJECTS:.o=.d)
