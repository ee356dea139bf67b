_Atomic int total;
_Thread_local int calls;
static const char *greeting = "hello";
extern void use(void *);

int add(int n) {
  char buffer[40];
  use(buffer);
  use((void *)greeting);
  calls++;
  return total += n;
}

double multiply_add(double a, double b, double c) {
  double product = a * b;
  return product + c;
}
