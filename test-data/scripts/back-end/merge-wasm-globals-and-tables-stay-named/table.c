static __externref_t cats[0], dogs[0], owls[0];
int weigh(__externref_t);
#define TOTAL(name, t) \
  int name(int n) { \
    int s = 0; \
    for (int i = 0; i < n; i++) \
      s = s * 31 + weigh(__builtin_wasm_table_get(t, i)) / (n - i) + (s >> 5); \
    return s ^ n; \
  }
TOTAL(all_cats, cats)
TOTAL(all_dogs, dogs)
TOTAL(all_owls, owls)
