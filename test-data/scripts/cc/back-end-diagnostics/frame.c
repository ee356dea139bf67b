void fill(char *);
void slow(void) __attribute__((warning("this is slow")));

int first(void) {
  int spare;
  char room[900];
  fill(room);
  slow();
  __asm__(".warning \"from assembly\"");
  return room[0];
}
