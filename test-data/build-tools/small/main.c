#include "series.h"

#ifdef __arm__
#include "board/board.h"
#else
#include <stdio.h>
static void print(const char *text) { fputs(text, stdout); }
#endif

// Volatile, so that the results are not known when the program is compiled.
static volatile unsigned seed = 1;

static void print_hex(unsigned value) {
  for (int shift = 28; shift >= 0; shift -= 4) {
    char digit[2] = {"0123456789abcdef"[value >> shift & 15]};
    print(digit);
  }
  print("\n");
}

int main(void) {
  print(title());
  for (unsigned index = 0; index < SERIES_COUNT; index++) print_hex(series[index](seed, 100 * seed));
  return 0;
}
