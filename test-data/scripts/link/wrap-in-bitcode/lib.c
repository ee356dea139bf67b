#define BODY { int s = 1; while (n-- > 0) s = s * 5 + (s >> 3) + n; return s; }
__attribute__((noinline)) int price(int n) BODY
__attribute__((noinline)) int twin(int n) BODY
