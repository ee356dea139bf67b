int puts(const char *);
extern const char message[];

#define DEFINE_MESSAGE ".pushsection .rodata\n.globl message\nmessage: " DIRECTIVE "\n.byte 0\n.popsection"

#ifdef module
__asm__(DEFINE_MESSAGE);
#endif

int main(void) {
#ifdef function
  __asm__(DEFINE_MESSAGE);
#endif
  puts(message);
}
