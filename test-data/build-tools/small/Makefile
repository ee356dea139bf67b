# For the recipes without a build system of their own. `configure` replaces this file.
program.wasm: main.o series.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

firmware.elf: main.o series.o board/startup.o board/link.ld
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) -o $@
