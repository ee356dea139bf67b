// What the linker script and the vector table promise.
#include "self_test.h"

enum { RAM_START = 0x20000000 };

static volatile unsigned supervisor_calls;

// Replaces the weak handler of the board. Only the vector table refers to it.
void on_supervisor_call(void) { supervisor_calls++; }

TEST(a_handler_replaces_the_weak_one) {
  __asm__ volatile("svc 0" ::: "memory");
  REQUIRE(supervisor_calls == 1);
}

// Like a routine that erases flash, it must not run from there.
__attribute__((noinline, section(".ram_code"))) static uintptr_t program_counter(void) {
  uintptr_t address;
  __asm__ volatile("mov %0, pc" : "=r"(address));
  return address;
}

TEST(code_in_ram_runs_from_ram) { REQUIRE(program_counter() >= RAM_START); }
