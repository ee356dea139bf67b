void fill(char *);

#pragma clang diagnostic ignored "-Wframe-larger-than"
int first(void) {
  char room[900];
  fill(room);
  return room[0];
}
