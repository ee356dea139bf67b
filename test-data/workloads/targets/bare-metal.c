// What the workloads need of an operating system, and newlib with semihosting lacks.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Semihosting passes no environment, so the program reads that of the qemu-user that runs it.
__attribute__((constructor)) static void import_environment(void) {
  static char variables[16384];
  FILE *file = fopen("/proc/self/environ", "rb");
  if (!file) abort();
  size_t size = fread(variables, 1, sizeof variables - 1, file);
  fclose(file);
  for (char *variable = variables; variable < variables + size; variable += strlen(variable) + 1)
    putenv(variable);
}

// newlib renames by making a hard link, which semihosting cannot. It has a call for renaming.
int _rename(const char *from, const char *to);
int rename(const char *from, const char *to) { return _rename(from, to); }
