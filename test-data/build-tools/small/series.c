// Functions that differ in one constant: code that pareir shares, and plain LTO does not.
#include "series.h"

#define SERIES(name, offset)                                   \
  static unsigned name(unsigned state, unsigned steps) {       \
    unsigned sum = 0;                                          \
    for (unsigned step = 0; step < steps; step++) {            \
      state = state * 1664525 + offset;                        \
      if (state & 0x100) sum += state >> 7;                    \
      for (unsigned rest = state >> 20; rest; rest >>= 3) {    \
        if (rest & 1) sum = (sum << 5 | sum >> 27) ^ step;     \
        if (sum > state) break;                                \
        sum = sum * 40503 + rest;                              \
      }                                                        \
      if (sum == state) return step;                           \
    }                                                          \
    return sum ^ state;                                        \
  }

SERIES(first, 11)
SERIES(second, 13)
SERIES(third, 17)
SERIES(fourth, 19)
SERIES(fifth, 23)
SERIES(sixth, 29)
SERIES(seventh, 31)
SERIES(eighth, 37)

unsigned (*const series[SERIES_COUNT])(unsigned, unsigned) = {
    first, second, third, fourth, fifth, sixth, seventh, eighth,
};

const char *title(void) { return "checksums\n"; }
