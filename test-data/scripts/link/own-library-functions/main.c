#include <stdio.h>
#include <stdlib.h>
extern int lines;
void *volatile first, *volatile second;
int main(int count, char **arguments) {
  void *blocks[] = {malloc(count), malloc(count)};
  first = blocks[0], second = blocks[1];
  puts("a"), puts("b");
  return first == second || lines != 2;
}
