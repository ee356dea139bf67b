// Linked into every workload. Each function of the module sets its own byte of
// `executed_functions` on entry. At exit the indices of the set bytes are appended to the file
// $EXECUTED_FUNCTIONS, so that a workload may run its program many times.
#include <stdio.h>
#include <stdlib.h>

unsigned char executed_functions[FUNCTION_COUNT];

__attribute__((destructor)) static void report_executed_functions(void) {
  const char *path = getenv("EXECUTED_FUNCTIONS");
  FILE *report = path ? fopen(path, "a") : NULL;
  if (!report) return;
  for (int index = 0; index < FUNCTION_COUNT; index++)
    if (executed_functions[index]) fprintf(report, "%d\n", index);
  fclose(report);
}
