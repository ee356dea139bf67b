#define MIX(v, rounds) \
  unsigned long r = 0; \
  for (int i = 0; i < rounds; i++) { \
    r = r * 31 + v[i]; \
    v[i] ^= r >> 3; \
    r += v[i + 1] * v[i + 2]; \
    v[i + 3] += r ^ v[i + 4]; \
  }

#define COPY(n) \
  struct S##n { \
    char a[n]; \
  }; \
  unsigned long c##n(struct S##n *d, struct S##n __seg_gs *s, unsigned long *v) { \
    MIX(v, 5) \
    *d = *s; \
    return r; \
  }

COPY(24)
COPY(12)
COPY(6)
COPY(3)
