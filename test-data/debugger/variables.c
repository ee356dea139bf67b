// The debugger stops in `stop`. Every variable is still needed after it.

struct point {
  int x;
  long y;
};

volatile int seed = 7;

__attribute__((noinline)) void stop(void) { __asm__ volatile("" ::: "memory"); }

__attribute__((noinline)) long work(int count) {
  struct point where = {seed + 1, seed * 100L};
  int sum = 0;
  for (int i = 1; i <= count; i++)
    sum += i * seed;
  int chosen = seed;
  if (sum > 10)
    chosen = seed * 6;
  stop();
  return where.x * seed + where.y * seed + sum * seed + chosen * seed + count * seed;
}

int main(void) { return work(seed - 3) == 0; }
