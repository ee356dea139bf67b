#define POKE \
  while (p[0] & 1); \
  p[1] = 0x45670123; \
  p[1] = 0xcdef89ab; \
  p[2] |= n << 3; \
  p[3] = p[4] + p[5]; \
  while (p[0] & 1); \
  p[6] ^= p[7];

#define SET(place) \
  __attribute__((noinline)) static void place##_a(volatile unsigned *p, unsigned n) { POKE } \
  __attribute__((noinline)) static void place##_b(volatile unsigned *p, unsigned n) { p[9] = 2; POKE p[8] = 0; } \
  __attribute__((noinline)) static void place##_c(volatile unsigned *p, unsigned n) { p[9]++; POKE p[10]--; }

SET(flash)
SET(ram)

void (*volatile handlers[])(volatile unsigned *, unsigned) = {flash_a, flash_b, flash_c, ram_a, ram_b, ram_c};

void reset(volatile unsigned *p, unsigned n) { handlers[n](p, n); }
