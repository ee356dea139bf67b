# A table that only the linker script keeps has a word for each handler. A weak alias of the default
# handler stays equal to it, and one that is overridden does not.
flags=(--target=thumbv7m-none-eabi -Oz -flto)
clang "${flags[@]}" -c start.c app.c
pareir link clang "${flags[@]}" -nostdlib -T chip.ld -Wl,--gc-sections start.o app.o -o image
llvm-objcopy -O binary -j .vectors image table
same "bytes in the table" 16 "$(wc -c <table)"
read -r reset fallback uart spi < <(od -An -tu4 table)
((spi == fallback && uart != fallback && reset != fallback)) || fail "$reset $fallback $uart $spi"
((reset & fallback & uart & 1)) || fail "a handler lacks the Thumb bit"
