struct Small {};

struct Large {};

volatile int log_[4];

[[gnu::noinline]] void raise(int n) {
  if (n == 1) throw Small{};
  if (n == 2) throw Large{};
}

#define WORK \
  log_[0] = log_[1] * 3 + n; \
  log_[2] = log_[3] ^ 99; \
  raise(n); \
  log_[1] = log_[0] / 7; \
  log_[3] = log_[2] + log_[1];
#define GUARD(name, T) \
  [[gnu::noinline]] int name(int n) { \
    try { \
      WORK \
    } catch (T &) { \
      return 1; \
    } \
    return 0; \
  }
GUARD(small, Small)
GUARD(large, Large)
GUARD(small_again, Small)

[[gnu::noinline]] int open1(int n) {
  WORK
  return log_[0];
}

[[gnu::noinline]] int open2(int n) {
  log_[2] = 0;
  WORK
  return n;
}

[[gnu::noinline]] int open3(int n) {
  log_[1] = n;
  WORK
  return 5;
}

int outcome(int (*volatile f)(int), int n) {
  try {
    return f(n);
  } catch (...) {
    return 2;
  }
}

int main() {
  return outcome(small, 1) != 1 || outcome(small, 2) != 2 || outcome(large, 1) != 2 ||
         outcome(large, 2) != 1 || outcome(small_again, 2) != 2 || outcome(open2, 1) != 2 ||
         outcome(open3, 0) != 5;
}
