void complain(const char *), quit(int) __attribute__((noreturn)), *grab(long),
    *wipe(void *, int, long);
#define NEED(x, n, why) \
  x = grab(n); \
  if (!x) { \
    complain(why); \
    quit(1); \
  } \
  wipe(x, 0, n);

void *setup(int n) {
  void **a, **b, *c;
  NEED(a, 40, "a")
  NEED(b, 16, "b")
  NEED(c, 8, "c")
  a[0] = b;
  b[0] = c;
  while (n--) {
    NEED(b, 16, "d")
    NEED(c, 8, "e")
    b[0] = c;
    b[1] = a[0];
    a[0] = b;
  }
  return a;
}
