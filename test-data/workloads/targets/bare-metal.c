// Semihosting passes no environment, so the one variable that coverage.c reads is compiled in.
#include <stdlib.h>

__attribute__((constructor)) static void name_the_coverage_report(void) {
  setenv("EXECUTED_FUNCTIONS", COVERAGE_REPORT, 1);
}
