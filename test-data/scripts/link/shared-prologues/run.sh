# On AArch64, exceptions pass through functions whose prologues are shared. A shared library
# exports no helper, and code that signs its return address uses none.
need qemu-aarch64 qemu-user
cat >main.cpp <<'END'
extern "C" int printf(const char *, ...);
struct Guard { int id; ~Guard() { printf("left %d\n", id); } };
template <int depth> __attribute__((noinline)) long descend(long *cell, long a, long b, double c) {
  if constexpr (depth == 0) {
    if (a > 3) throw a + b;
    return *cell;
  } else {
    long first = descend<depth - 1>(cell, 1, a, c);
    if constexpr (depth % 3 == 0) {
      Guard guard{depth};
      return first + descend<depth - 1>(cell, a, b + first, c) * b + long(c * a);
    }
    return first * a + descend<depth - 1>(cell, a + depth % 2, b, c + 1) + b + long(c);
  }
}
int main(int count, char **) {
  long cell = count, kept = count * 7;
  double scale = count * 1.5;
  for (long a = 0; a < 3; a++) {
    try { kept += descend<6>(&cell, a, kept, scale); } catch (long thrown) { kept ^= thrown; }
    printf("%ld %f\n", kept, scale += kept % 3);
  }
}
END
compiler=(clang++ --target=aarch64-linux-gnu -std=c++17 -Oz -flto -fwrapv main.cpp)
helpers() { llvm-nm "$1" >symbols; count OUTLINED_FUNCTION_PROLOG symbols; }

link_both "${compiler[@]}" -static
(($(helpers ours) > 0)) || fail "no prologue is shared"
same output "$(qemu-aarch64 plain)" "$(qemu-aarch64 ours)"

link_both "${compiler[@]}" -fPIC -shared
same exports "$(exports plain)" "$(exports ours)"
link_both "${compiler[@]}" -mbranch-protection=standard
same "helpers with signed returns" 0 "$(helpers ours)"
