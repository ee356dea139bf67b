/* Runs the programs that are linked with it, and prints the checksum of each. */

typedef unsigned int u32;
typedef unsigned long long u64;

u64 run0(void) __attribute__((weak));
u64 run1(void) __attribute__((weak));
u64 run2(void) __attribute__((weak));
u64 run3(void) __attribute__((weak));

/* Callees whose bodies neither clang nor pareir sees. */
u32 outside0(u32 n) { return n + 17; }
u32 outside1(u32 n) { return n * 9; }
u32 outside2(u32 n) { return ~n; }
u32 outside3(u32 n) { return n ^ n << 5; }

#ifdef __arm__
/* Cortex-M code runs as a Linux process under qemu-user, without a start file. */
enum { SYS_EXIT = 1, SYS_WRITE = 4 };

__attribute__((naked)) static long system_call(long first, long second, long third, long number) {
  __asm__("push {r7, lr}; mov r7, r3; svc 0; pop {r7, pc}");
}

static long write(int file, const void *bytes, __SIZE_TYPE__ count) {
  return system_call(file, (long)bytes, count, SYS_WRITE);
}

int main(void);
void _start(void) { system_call(main(), 0, 0, SYS_EXIT); }

/* Unwind tables name these, but nothing throws. */
void __aeabi_unwind_cpp_pr0(void) {}
void __aeabi_unwind_cpp_pr1(void) {}
#else
long write(int file, const void *bytes, __SIZE_TYPE__ count);
#endif

#ifndef __linux__
unsigned long __stack_chk_guard = 0x5aa5c33c;
void __stack_chk_fail(void) { __builtin_trap(); }
void __cxa_pure_virtual(void) { __builtin_trap(); }
#endif

int main(void) {
  u64 (*const programs[])(void) = {run0, run1, run2, run3};
  for (int slot = 0; slot < 4; slot++) {
    if (!programs[slot]) continue;
    u64 sum = programs[slot]();
    char line[17];
    for (int digit = 15; digit >= 0; digit--, sum >>= 4) line[digit] = "0123456789abcdef"[sum & 15];
    line[16] = '\n';
    write(1, line, sizeof line);
  }
  return 0;
}
