typedef unsigned long u;
#define X \
  p[0] = 1000; \
  p[1] = 1037; \
  p[2] = 1074; \
  p[3] = 1111; \
  p[4] = 1148;
#define A \
  X \
  r = p[8]; \
  r ^= p[9];
#define B \
  X \
  r = p[8]; \
  r -= p[9];
#define F(n, R) \
  __attribute__((noinline)) u n(volatile u *p, u a, u b, u c) { \
    u r; \
    __asm__ volatile("# " #n); \
    R \
    __asm__ volatile(""); \
    return r + c; \
  }

F(a0, A)
F(a1, A)
F(a2, A)
F(a3, A)
F(a4, A)
F(a5, A)
F(a6, A)
F(a7, A)
F(a8, A)
F(a9, A)
F(a10, A)
F(a11, A)
F(a12, A)
F(a13, A)
F(a14, A)
F(a15, A)
F(a16, A)
F(a17, A)
F(a18, A)
F(a19, A)
F(a20, A)
F(a21, A)
F(a22, A)
F(a23, A)
F(a24, A)
F(a25, A)
F(a26, A)
F(a27, A)
F(a28, A)
F(a29, A)
F(b0, B)
F(b1, B)
F(b2, B)

int main(void) {
  static u v[16];
  u (*volatile f)(volatile u *, u, u, u) = a0;
  return f(v, 1, 2, 42) != 42;
}
