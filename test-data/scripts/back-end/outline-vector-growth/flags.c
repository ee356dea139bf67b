int printf(const char *, ...);

#define FLAG(bit) (o & (1u << bit)) ? " flag" #bit : ""

void show(unsigned o) {
  printf("%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s", FLAG(0), FLAG(1), FLAG(2),
         FLAG(3), FLAG(4), FLAG(5), FLAG(6), FLAG(7), FLAG(8), FLAG(9), FLAG(10), FLAG(11),
         FLAG(12), FLAG(13), FLAG(14), FLAG(15), FLAG(16), FLAG(17), FLAG(18), FLAG(19), FLAG(20),
         FLAG(21), FLAG(22), FLAG(23), FLAG(24), FLAG(25), FLAG(26), FLAG(27));
}
