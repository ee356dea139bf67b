int printf(const char *, ...);
int run(int), open_it(void);
extern int calls;

int hook(void) { return 1000; }

int main(void) {
  int result = run(3);
  printf("%d %d %d\n", result, calls, open_it());
}
