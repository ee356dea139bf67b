void *memcpy(void *, const void *, unsigned long);
char a[50] = "x", b[50];

int main(void) {
  memcpy(b, a, 50);
  return b[0] != 120;
}
