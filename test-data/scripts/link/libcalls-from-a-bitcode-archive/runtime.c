void *memcpy(void *to, const void *from, unsigned n) { char *t = to; const char *f = from; while (n--) *t++ = *f++; return to; }
__attribute__((used)) void __aeabi_memcpy(void *, const void *, unsigned) __attribute__((alias("memcpy")));
__attribute__((used)) void __aeabi_memcpy4(void *, const void *, unsigned) __attribute__((alias("memcpy")));
unsigned __aeabi_uidiv(unsigned a, unsigned b) { unsigned q = 0; while (a >= b) a -= b, q++; return q; }
