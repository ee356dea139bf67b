struct node {
  struct node *side[2];
  unsigned key;
  int bit;
};

#define DOWN \
  do { \
    last = at->bit; \
    at = at->side[key >> at->bit & 1]; \
  } while (at->bit > last);

int has(struct node *at, unsigned key) {
  int last;
  DOWN
  return at->key == key;
}

void mark(struct node *at, unsigned key) {
  int last;
  DOWN
  at->key = key;
}

struct node *near(struct node *at, unsigned key) {
  int last;
  DOWN
  return at->key & key ? at : 0;
}
