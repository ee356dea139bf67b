#include "good.h"

static const char *names[] = {"zero", "one"};

int sum(const int *items, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += items[i] * SCALE;
  return total;
}

int main(int argc, char **argv) {
  int unused;
  return names[argc & 1][0] + sum(&argc, 1) + **argv;
}
