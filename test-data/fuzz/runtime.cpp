// What generated modules call. Each module runs as a constructor, so that many can share a process.

#include <cinttypes>
#include <cstdio>
#include <cstring>

static uint64_t checksum;

extern "C" {
alignas(16) uint64_t left_buffer[4096], right_buffer[4096];

void observe(uint64_t value) {
  checksum = (checksum ^ value) * 0x9e3779b97f4a7c15 + 1;
  checksum ^= checksum >> 29;
}

void observe_bytes(const unsigned char *bytes, uint64_t count) {
  while (count--) observe(*bytes++);
}

void fill_buffers() {
  for (uint64_t at = 0; at < 4096; at++) {
    left_buffer[at] = (at + 1) * 0xd1342543de82ef95;
    right_buffer[at] = (at + 1) * 0xaf251af3b0f025b5;
  }
}

void observe_buffers() {
  for (int at = 0; at < 4096; at++) observe(left_buffer[at] + 3 * right_buffer[at]);
}

uint32_t opaque(uint32_t value) { return value; }

void *opaque_pointer(void *pointer) { return pointer; }

uint32_t *spill(uint32_t value) {
  static uint32_t cell;
  cell = value;
  return &cell;
}

void maybe_throw(uint32_t value) {
  if (value % 5 == 0) throw value;
}

void report(uint64_t seed) {
  printf("%" PRIu64 ": %016" PRIx64 "\n", seed, checksum);
  checksum = 0;
}
}

int main() {}
