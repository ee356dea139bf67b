void opened(int) __asm__("___dtrace_probe$shop$opened$v1$696e74");
void closed(int) __asm__("___dtrace_probe$shop$closed$v1$696e74");
void robbed(int) __asm__("___dtrace_probe$shop$robbed$v1$696e74");
#define EVENT(name, probe) \
  int name(volatile int *till, int n) { \
    for (int i = 0; i < n; i++) till[i] = till[i + 1] * 3 + till[i + 2] / (n - i); \
    probe(till[0]); \
    till[4] = till[5] ^ till[6]; \
    till[7] += till[8] * n; \
    return till[1] + till[2]; \
  }
EVENT(on_open, opened)
EVENT(on_close, closed)
EVENT(on_theft, robbed)
