extern volatile unsigned port[16];
#define ACK \
  port[1] = port[0] & 0x3ff1; \
  port[2] += port[3]; \
  port[4] = port[5] ^ port[6]; \
  port[7] |= 0x4400; \
  port[8] = port[9] - port[10];

ISR(rx) {
  ACK
  port[11] = 1;
}

ISR(tx) {
  port[12]++;
  ACK
}

ISR(err) {
  port[13] = port[14];
  ACK
  port[15] >>= 1;
}
