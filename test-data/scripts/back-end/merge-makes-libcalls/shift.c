#define MIX(v, rounds) \
  unsigned long r = 0; \
  for (int i = 0; i < rounds; i++) { \
    r = r * 31 + v[i]; \
    v[i] ^= r >> 3; \
    r += v[i + 1] * v[i + 2]; \
    v[i + 3] += r ^ v[i + 4]; \
  }

#define SHIFT(n) \
  unsigned long long s##n(unsigned long long x, unsigned long *v) { \
    MIX(v, 5) \
    return (x << n) + r; \
  }

SHIFT(3)
SHIFT(5)
SHIFT(7)
SHIFT(9)
