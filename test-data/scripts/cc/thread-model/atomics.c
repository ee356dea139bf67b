// Each kind of atomic operation that C has, checked against plain arithmetic.
#define ORDER __ATOMIC_SEQ_CST
#define CHECK(condition) if (!(condition)) return __LINE__

int number = 6;
unsigned natural = 6;
float real = 1.5f;

__attribute__((annotate("pareir:skip"))) int skipped(void) {
  return __atomic_fetch_add(&number, 1, ORDER);
}

__attribute__((optnone, noinline)) int unoptimized(void) {
  return __atomic_fetch_sub(&number, 1, ORDER);
}

int main(void) {
  int expected = 1;
  CHECK(skipped() == 6 && unoptimized() == 7);
  CHECK(__atomic_fetch_or(&number, 9, ORDER) == 6);
  CHECK(__atomic_fetch_and(&number, 13, ORDER) == 15);
  CHECK(__atomic_fetch_xor(&number, 6, ORDER) == 13);
  CHECK(__atomic_fetch_nand(&number, 3, ORDER) == 11);
  CHECK(__atomic_fetch_max(&number, 2, ORDER) == -4);
  CHECK(__atomic_fetch_min(&number, -7, ORDER) == 2);
  CHECK(__atomic_exchange_n(&number, 5, ORDER) == -7);
  CHECK(!__atomic_compare_exchange_n(&number, &expected, 8, 0, ORDER, ORDER) && expected == 5);
  CHECK(__atomic_compare_exchange_n(&number, &expected, 8, 1, ORDER, ORDER));
  __atomic_thread_fence(ORDER);
  CHECK(__atomic_load_n(&number, ORDER) == 8);
  CHECK(__atomic_fetch_max(&natural, -1u, ORDER) == 6);
  CHECK(__atomic_fetch_min(&natural, 3, ORDER) == -1u && natural == 3);
  CHECK(__atomic_fetch_add(&real, 2, ORDER) == 1.5f);
  CHECK(__atomic_fetch_max(&real, 4, ORDER) == 3.5f && real == 4);
  return 0;
}

void _start(void) {
  register int status __asm__("r0") = main();
  __asm__ volatile("movs r7, #1\n svc 0" : : "r"(status));
}
