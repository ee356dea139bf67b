extern int have_new;

#define MIX(v, rounds) \
  unsigned long r = 0; \
  for (int i = 0; i < rounds; i++) { \
    r = r * 31 + v[i]; \
    v[i] ^= r >> 3; \
    r += v[i + 1] * v[i + 2]; \
    v[i + 3] += r ^ v[i + 4]; \
  }

#define USE(n) \
  int new_api##n(unsigned long); \
  int use##n(unsigned long *v) { \
    MIX(v, 5) \
    return have_new ? new_api##n(r) + 1 : 0; \
  }

USE(1)
USE(2)
USE(3)
USE(4)
USE(5)
USE(6)

int have_new;
