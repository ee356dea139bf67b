_Thread_local int depth = 5;
static volatile int start;

__attribute__((constructor)) static void prepare(void) { start += 100; }
__attribute__((noinline)) int descend(int n) { return start + (depth += n); }
