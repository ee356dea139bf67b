// A little of everything that a code generator's options act on. It needs no header.
struct point { int x, y; unsigned flags : 3; double weight; };

extern void use(void *);
extern int other(int);

static const char *greeting = "hello";
int tentative;
int counter = 5;
const int table[4] = {1, 2, 3, 5};
_Thread_local int per_thread;
__attribute__((weak)) int replaceable(int n) { return n; }

static int twice(int n) { return 2 * n; }

int with_buffer(int n) {
  char buffer[80];
  int unused;
  use(buffer);
  use((void *)greeting);
  per_thread++;
  return twice(n) + buffer[n & 63] + tentative;
}

int count(void) { return __atomic_add_fetch(&counter, 1, __ATOMIC_SEQ_CST); }

double multiply_add(double a, double b, double c) { return a * b + c; }

float average(const float *values, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += values[i];
  return sum / n;
}

int choose(int n, int (*callback)(int)) {
  switch (n) {
  case 0: return other(7);
  case 1: return callback(n) + 1;
  case 2: return table[counter & 3];
  case 3: return other(n) / counter;
  case 4: return replaceable(n);
  default: __builtin_trap();
  }
}

void move(struct point *to, const struct point *from) {
  *to = *from;
  to->flags++;
}
