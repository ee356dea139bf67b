#include <stdio.h>
__attribute__((constructor)) static void reg(void) { puts("registered"); }
