int ask(int);
#define TALK \
  p[0] = ask(p[1]); \
  p[2] = ask(p[3] + 9); \
  p[4] = ask(p[5] * p[6]); \
  p[7] = ask(p[8] ^ 77); \
  p[9] = ask(p[0]);

int a(volatile int *p) {
  TALK
  return p[1];
}

int b(volatile int *p) {
  p[3] = 0;
  TALK
  return 4;
}

int c(volatile int *p) {
  p[5]++;
  TALK
  return p[2] - p[3];
}
