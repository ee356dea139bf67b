#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
  if (dlopen(argv[1], RTLD_LAZY)) return 0;
  fprintf(stderr, "%s\n", dlerror());
  return 1;
}
