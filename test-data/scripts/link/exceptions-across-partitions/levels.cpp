// Compiled once for each LEVEL. Each level calls the next, and catches one kind of exception.
extern "C" int printf(const char *, ...);

struct Error {
  virtual ~Error() {}
};
template <int Level> struct ErrorFor : Error {};

struct Guard {
  int level;
  ~Guard() { printf("left %d\n", level); }
};

template <int Level> void descend(int kind);

template <> [[gnu::noinline]] void descend<LEVEL>(int kind) {
  Guard guard{LEVEL};
#if LEVEL == 4
  if (kind == 0) throw ErrorFor<0>();
  if (kind == 1) throw ErrorFor<1>();
  if (kind == 2) throw ErrorFor<2>();
  if (kind == 3) throw ErrorFor<3>();
  throw kind;
#else
  try {
    descend<LEVEL + 1>(kind);
  } catch (const ErrorFor<LEVEL> &) {
    printf("caught at %d\n", LEVEL);
    if (LEVEL % 2) throw;
  }
#endif
}

#if LEVEL == 0
int main() {
  for (int kind = 0; kind < 5; kind++) {
    try {
      descend<0>(kind);
    } catch (const Error &) {
      printf("thrown again\n");
    } catch (int number) {
      printf("number %d\n", number);
    }
  }
}
#endif
