// Runs every test, and prints `PASS: name` for each.
#include "board.h"
#include "self_test.h"

// From the linker script.
extern const struct test records_start[], records_end[];

_Noreturn void fail(const char *reason) {
  print("FAIL: ");
  print(reason);
  print("\n");
  stop(1);
}

int main(void) {
  REQUIRE(records_end - records_start > 0);
  for (const struct test *test = records_start; test < records_end; test++) {
    test->run();
    print("PASS: ");
    print(test->name);
    print("\n");
  }
  return 0;
}
