void *take(unsigned long);
void note(const char *);
int lines;
__attribute__((noinline)) void *malloc(unsigned long size) { return take(size); }
void free(void *block) {}
__attribute__((noinline)) int puts(const char *text) { return note(text), ++lines; }
