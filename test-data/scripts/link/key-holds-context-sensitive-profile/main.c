volatile int sink;

__attribute__((noinline)) void left(int n) { sink += n; }
__attribute__((noinline)) void right(int n) { sink ^= n; }

__attribute__((noinline)) void choose(int is_left, int n) {
  if (is_left) {
    left(n);
    sink = 1;
  } else {
    right(n);
    sink *= 3;
  }
}

int main(int count, char **arguments) {
  for (int i = 0; i < 10000; i++) choose(count > 1, i);
}
