unsigned step0(unsigned);
int calls;

__attribute__((weak)) int hook(void) { return 1; }
__attribute__((visibility("protected"))) int run(int n) { return calls++ + hook() + step0(n); }

int old_open(void) { return 10; }
int new_open(void) { return 20; }
__asm__(".symver old_open, open_it@V1\n.symver new_open, open_it@@V2");
