extern volatile int reg[4];
void reset(void) { for (;;) reg[0] = reg[1] + reg[2] * reg[3]; }
void uart(void) { reg[3] = 9; }
