struct page { int words[80]; };
extern struct page here, there; volatile unsigned a, b;
void start(void) { there = here; a = a / b; for (;;); }
