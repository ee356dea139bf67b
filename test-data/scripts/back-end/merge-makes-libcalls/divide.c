#define MIX(v, rounds) \
  unsigned long r = 0; \
  for (int i = 0; i < rounds; i++) { \
    r = r * 31 + v[i]; \
    v[i] ^= r >> 3; \
    r += v[i + 1] * v[i + 2]; \
    v[i + 3] += r ^ v[i + 4]; \
  }

#define DIVIDE(n) \
  long long s##n(long long x, unsigned long *v) { \
    MIX(v, 5) \
    return x / n + r; \
  }

DIVIDE(4)
DIVIDE(8)
DIVIDE(16)
DIVIDE(32)
