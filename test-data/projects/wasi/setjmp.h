// WASI's C library has no <setjmp.h>. Expat's test runner jumps only out of a test that failed, so
// here the first failure ends the run.
#include <stdlib.h>

typedef int jmp_buf[1];

#define setjmp(buffer) ((void)(buffer), 0)
#define longjmp(buffer, value) exit(value)
