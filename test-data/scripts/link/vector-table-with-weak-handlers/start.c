extern volatile int reg[4];
void fallback(void) { for (;;) reg[0] = reg[1] + reg[2] * reg[3]; }
void uart(void) __attribute__((weak, alias("fallback")));
void spi(void) __attribute__((weak, alias("fallback")));
void reset(void);
__attribute__((used, section(".vectors"))) static void (*const table[])(void) = { reset, fallback, uart, spi };
