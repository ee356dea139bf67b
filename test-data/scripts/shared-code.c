// `first` and `second` share a region, `g1` and `g2` are equal, and `scale3` and `scale7` differ in
// a constant. With no argument it crashes in the region, under `second`. Tests rely on the lines.
struct record { int a, b, c, d, *pointer; };
volatile int sink;
__attribute__((noinline)) void use(int value) { sink += value; }
static inline __attribute__((always_inline)) int follow(struct record *p) { return *p->pointer; }

__attribute__((noinline)) int first(struct record *p) {
  sink = 1;
  use(p->a * 3 + p->b); use(p->c ^ p->d); p->a += p->d * 7;
  use(follow(p));
  use(p->b * p->b); p->b = p->c + 11; use(p->b);
  return sink + 1;
}
__attribute__((noinline)) int second(struct record *p) {
  sink *= 2;
  use(p->a * 3 + p->b); use(p->c ^ p->d); p->a += p->d * 7;
  use(follow(p));
  use(p->b * p->b); p->b = p->c + 11; use(p->b);
  return sink * p->a;
}

#define MIX(name, factor) \
  __attribute__((noinline)) static int name(int count) { \
    int sum = 0; \
    for (int i = 0; i < count; i++) { sum = sum * factor + sink; use(sum); sink ^= i + sum / 3; } \
    use(sum % 11); sink -= count; use(sink >> 2); \
    return sum; \
  }
MIX(scale3, 33)
MIX(scale7, 77)

__attribute__((noinline)) static int g1(int count) {
  while (count-- > 0) { use(count * sink); sink |= count << 3; use(sink / 5); }
  return sink - 9;
}
__attribute__((noinline)) static int g2(int count) {
  while (count-- > 0) { use(count * sink); sink |= count << 3; use(sink / 5); }
  return sink - 9;
}

int main(int count, char **arguments) {
  struct record record = {count, 2, 3, 4, count > 1 ? &count : 0};
  use(g1(count + 1));
  use(g2(count + 2));
  use(scale3(count + 3));
  use(scale7(count + 4));
  use(count > 5 ? first(&record) : second(&record));
  return 0;
}
int unrelated(int x) { return x * 41; }
