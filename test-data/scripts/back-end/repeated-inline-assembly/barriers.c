#define BARRIER __asm__ volatile("" ::: "memory")
void step(int);
static inline void guarded(int n) { BARRIER; step(n); BARRIER; }
void run(int n) {
  guarded(0);
  for (int i = 0; i < n; i++) {
    BARRIER;
    if (i & 1) guarded(i); else step(2);
  }
  BARRIER;
}
