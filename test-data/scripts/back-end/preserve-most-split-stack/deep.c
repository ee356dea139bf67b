int printf(const char *, ...);
typedef unsigned long u;
#define F(n, result) \
  __attribute__((noinline)) u f##n(u *p, u a, u b, u c, u d, u e) { \
    u h = *p; \
    do h = (h ^ *++p) * 33 + (h >> 7) + (h << 9); \
    while (*p); \
    return result; \
  }
F(1, h *a + b * c + d * e)
F(2, (h + a) * (b + c) * (d + e))
F(3, h / (a | b) ^ c ^ d ^ e)
F(4, (h & a) - b * (c | d) + e)
F(5, (h | a) * b - (c ^ d) * e)
F(6, h % b + (a << c) + d - e)
u t[] = {1, 2, 3, 0};
#define C(n) f##n(t, k, 2, 3, 4, 5)

__attribute__((noinline)) u deep(u k) {
  u s = C(1) + C(2) + C(3) + C(4) + C(5) + C(6);
  return k ? (deep(k - 1) ^ s) * 3 + k : 0;
}

int main(void) { printf("%lx\n", deep(20000)); }
