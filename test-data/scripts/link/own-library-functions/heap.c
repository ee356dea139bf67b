static _Alignas(16) char heap[1 << 20];
static unsigned long used;
void note(const char *text) {}
void *take(unsigned long size) {
  void *block = heap + used;
  used += (size + 15) & ~15ul;
  return block;
}
