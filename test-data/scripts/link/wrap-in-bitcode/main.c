int price(int), twin(int), __real_price(int);
static volatile int seen, rounds = 6;
int __wrap_price(int n) { seen++; return __real_price(n) + 1; }
int main(void) { return price(rounds) - twin(rounds) != 1 || seen != 1; }
