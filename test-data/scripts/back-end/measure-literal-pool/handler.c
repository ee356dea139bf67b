int cur;
volatile int v;

__attribute__((naked)) void PendSV_Handler(void) { __asm volatile("ldr r2, =cur\n bx lr"); }

void big(void) { __asm volatile(".space 2048"); }
