// A Cortex-M board under `qemu-system-arm -semihosting`. qemu's exit status is 0 if `main` returns 0.
#pragma once

void print(const char *text);
_Noreturn void stop(int status);
