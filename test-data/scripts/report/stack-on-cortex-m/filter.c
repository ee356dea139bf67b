// Three filters that differ in their callee, which becomes a parameter of shared code.
#include <stdint.h>

volatile int64_t sink = 1234567891234;
volatile float level = 1.5f;

__attribute__((noinline)) void on_supervisor_call(void) {
  volatile uint32_t saved[24];
  for (int i = 0; i < 24; i++) saved[i] = i;
  sink = sink / (saved[7] + 3) + 99999999999;
  level = level * 1.25f;
}

#define STAGE(name, words, last) \
  __attribute__((noinline)) static int name(int seed) { \
    volatile int window[words]; \
    for (int i = 0; i < words; i++) window[i] = seed + i; \
    level = level + seed; \
    last; \
    return window[seed & 7]; \
  }
STAGE(shallow, 8, sink++)
STAGE(middling, 40, sink %= seed + 77)
STAGE(deep, 150, __asm__ volatile("svc 0" ::: "memory"))

#define FILTER(name, stage) \
  __attribute__((noinline)) static int name(int count) { \
    volatile int history[16]; \
    int sum = 0; \
    for (int i = 0; i < count; i++) { history[i & 15] = sum; sum += stage(i) * 3; sink ^= sum; } \
    for (int i = 0; i < count; i++) sum -= history[i & 15] >> 2; \
    return sum; \
  }
FILTER(low_pass, shallow)
FILTER(band_pass, middling)
FILTER(high_pass, deep)

__attribute__((noinline)) static int run(void) {
  int count = sink & 3 | 4;
  return low_pass(count) + band_pass(count) + high_pass(count);
}

int main(void) {
#ifdef __ARM_FP
  *(volatile uint32_t *)0xE000ED88 |= 0xF << 20;  // Turns the FPU on.
  __asm__ volatile("isb" ::: "memory");
#endif
  sink = run();
  return 0;
}
