static volatile int calls;

__attribute__((noinline)) static void *memcpy(void *to, const void *from, unsigned long count) {
  calls++;
  for (unsigned long i = 0; i < count; i++)
    ((volatile char *)to)[i] = ((const char *)from)[i];
  return to;
}

char source[8] = "abcdefg", target[8];
void *(*volatile hook)(void *, const void *, unsigned long) = memcpy;

__attribute__((noinline)) void copy_first(int count) { memcpy(target, source, count); }
__attribute__((noinline)) void copy_second(int count) { memcpy(target + 2, source, count); }
__attribute__((noinline)) void copy_third(int count) { hook(target + 4, source, count); }

int main(int count, char **arguments) {
  copy_first(count), copy_second(count), copy_third(count);
  return calls != 3;
}
