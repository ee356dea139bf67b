__attribute__((used)) static int from_asm(int n) { return n * 3 + 1; }
int same(int n) { return n * 3 + 1; }
__asm__(".text\n.globl door\ndoor: jmp from_asm\n");
__attribute__((used, retain, section("steps"))) static const int one = 5;
