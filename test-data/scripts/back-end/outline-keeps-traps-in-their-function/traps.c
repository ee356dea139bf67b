#define CHECKED(stop) \
  p[0] = p[1] * 77 + p[2]; \
  p[3] ^= p[4] << 3; \
  p[5] = p[6] / 1000; \
  if (p[7] > 900) { \
    stop; \
  } \
  p[8] += p[9] * 5; \
  p[10] = p[11] - p[12];
#define SET(tag, stop) \
  void tag##1(volatile int *p) { CHECKED(stop) } \
  void tag##2(volatile int *p) { \
    p[13] = 0; \
    CHECKED(stop) \
  } \
  void tag##3(volatile int *p) { \
    CHECKED(stop) \
    p[14]++; \
  }
SET(marked, [[clang::nomerge]] __builtin_trap())
SET(written, __asm__ volatile("ud2"); __builtin_unreachable())
