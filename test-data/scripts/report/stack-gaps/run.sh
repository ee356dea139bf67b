# Whatever makes a bound incomplete is named, and a call through a pointer still counts its targets.
# each target: x86_64-linux-gnu aarch64-linux-gnu riscv64-linux-gnu wasm32-wasi
cat >app.c <<'END'
#define KEEP __attribute__((noinline))
volatile int sink;
KEEP int large(int n) { volatile char bytes[3000]; bytes[n] = 1; return bytes[sink]; }
KEEP int small(int n) { return n + sink; }
KEEP void other_type(void) { volatile char bytes[9000]; bytes[sink] = 1; }
int (*volatile pointer)(int) = small;
void (*volatile unused_pointer)(void);
KEEP int through_pointer(int n) { return pointer(n) + 1; }
KEEP int recursive(int n) { volatile int own = n; return n < 2 ? n : recursive(n - 1) * recursive(n - 2) + own; }
KEEP int dynamic(int n) { volatile char bytes[n]; bytes[sink] = 1; return bytes[0]; }
int main(int count, char **arguments) {
  if (count > 3) pointer = large, unused_pointer = other_type;
  return through_pointer(count) + recursive(count) + dynamic(count);
}
END
pareir link --report report.json clang --target="$target" -Oz -flto -fuse-ld=lld app.c -o app
json report.json '"\n".join(gap["reason"] + " " + gap["function"] for gap in it["stack"]["after"]["gaps"])' >gaps
expect_line '^indirect_call through_pointer$' gaps
expect_line '^recursion recursive$' gaps
expect_line '^dynamic_allocation dynamic$' gaps
expect_line '^unknown_frame ' gaps
same complete False "$(json report.json 'it["stack"]["after"]["is_complete"]')"
json report.json '"\n".join(f"{step}" for entry in it["stack"]["after"]["entries"] if entry["function"] in ("main", "_start") for step in entry["path"])' >path
expect_line "'large', 'bytes': (2[89]|30)[0-9][0-9], 'is_indirect': True" path
