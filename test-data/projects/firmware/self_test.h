// `TEST(name) { ... }` defines a test, and puts it in the linker script's table of records.
#pragma once

#include <stdint.h>

struct test {
  const char *name;
  void (*run)(void);
};

#define TEST(name)                                                                     \
  static void name(void);                                                              \
  __attribute__((used, section(".records"))) static const struct test name##_record = \
      {#name, name};                                                                   \
  static void name(void)

// Ends the whole run unless the condition holds.
#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition))

_Noreturn void fail(const char *reason);

// The byte at `offset` of an endless sample, which does not repeat with the size of any block.
static inline uint8_t sample_byte(uint32_t offset) { return (uint8_t)(offset * 2654435761u >> 24); }
