unsigned long v[20];

#define MIX(v, rounds) \
  unsigned long r = 0; \
  for (int i = 0; i < rounds; i++) { \
    r = r * 31 + v[i]; \
    v[i] ^= r >> 3; \
    r += v[i + 1] * v[i + 2]; \
    v[i + 3] += r ^ v[i + 4]; \
  }

#define COPY(n) \
  __attribute__((noinline)) static void copy##n(char *d, const char *s) { \
    MIX(v, 9) \
    __builtin_memcpy(d, s, n); \
  }

COPY(24)
COPY(12)
COPY(6)
COPY(3)

void *memcpy(void *to, const void *from, unsigned long n) {
  char *d = to;
  const char *s = from;
  for (; n >= 24; n -= 24, d += 24, s += 24) copy24(d, s);
  if (n >= 12) copy12(d, s), n -= 12, d += 12, s += 12;
  if (n >= 6) copy6(d, s), n -= 6, d += 6, s += 6;
  if (n >= 3) copy3(d, s), n -= 3, d += 3, s += 3;
  while (n--) *d++ = *s++;
  return to;
}
