#define POKE \
  while (p[0] & 1); \
  p[1] = 0x45670123; \
  p[1] = 0xcdef89ab; \
  p[2] |= n << 3; \
  p[3] = p[4] + p[5]; \
  while (p[0] & 1); \
  p[6] ^= p[7];
#define SET(place, tag) \
  place void tag##_a(volatile unsigned *p, unsigned n) { POKE } \
  place void tag##_b(volatile unsigned *p, unsigned n) { \
    p[9] = 2; \
    POKE \
    p[8] = 0; \
  } \
  place void tag##_c(volatile unsigned *p, unsigned n) { \
    p[9]++; \
    POKE \
    p[10]--; \
  }
SET(, flash)
SET(__attribute__((section(".ram"))), ram)
#pragma clang section text = ".ram2"
SET(, fast)
