extern int __attribute__((address_space(1))) gold, iron, salt;
int weigh(int);
#define TOTAL(name, g) \
  int name(int n) { \
    int s = 0; \
    for (int i = 0; i < n; i++) s = s * 31 + weigh(i) / (n - i) + (s >> 5); \
    g += s; \
    return s ^ n; \
  }
TOTAL(add_gold, gold)
TOTAL(add_iron, iron)
TOTAL(add_salt, salt)
