#include "board.h"

#include <stdint.h>

// From link.ld.
extern uint32_t data_in_flash[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

int main(void);

// Semihosting's operations, and its reasons to exit.
enum { WRITE_STRING = 0x04, EXIT = 0x18 };
enum { RUN_TIME_ERROR = 0x20023, APPLICATION_EXIT = 0x20026 };

static void call_host(uintptr_t operation, uintptr_t argument) {
  register uintptr_t r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void print(const char *text) { call_host(WRITE_STRING, (uintptr_t)text); }

_Noreturn void stop(int status) {
  for (;;) call_host(EXIT, status == 0 ? APPLICATION_EXIT : RUN_TIME_ERROR);
}

void reset(void) {
  // Volatile, or the loops could become calls to a C library that the program may not have.
  const uint32_t *initial = data_in_flash;
  for (volatile uint32_t *word = data_start; word < data_end; word++) *word = *initial++;
  for (volatile uint32_t *word = bss_start; word < bss_end; word++) *word = 0;
  __asm__ volatile("isb" ::: "memory");
  stop(main());
}

static void fault(void) {
  print("the processor faulted\n");
  stop(1);
}

// A program may define a handler of its own.
void on_supervisor_call(void) __attribute__((weak, alias("fault")));

__attribute__((used, section(".vectors"))) static const struct {
  void *stack;
  void (*handlers[11])(void);
} vectors = {stack_top, {reset, fault, fault, [10] = on_supervisor_call}};
