// With `--wrap=main`, prints how many bytes of stack a Cortex-M program has used.
#include <stdint.h>

extern uint32_t bss_end[], stack_top[];
void print(const char *text);
int __real_main(void);

enum { PAINT = 0x5AC3A53C };

int __wrap_main(void) {
  uint32_t *stack_pointer;
  __asm__ volatile("mov %0, sp" : "=r"(stack_pointer));
  volatile uint32_t *word = bss_end;
  while (word < stack_pointer) *word++ = PAINT;

  int status = __real_main();

  for (word = bss_end; *word == PAINT; word++) {}
  uint32_t bytes = (uintptr_t)stack_top - (uintptr_t)word;
  static char line[] = "stack: 0x0000\n";
  for (int digit = 0; digit < 4; digit++) line[12 - digit] = "0123456789abcdef"[bytes >> 4 * digit & 15];
  print(line);
  return status;
}
