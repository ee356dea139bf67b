struct shape {
  void *kind;
  int x, y, w, h;
};

extern char dot, bar, box;
void draw(int, int, int);

void as_dot(struct shape *s, int x, int y) {
  s->kind = &dot;
  s->x = x;
  s->y = y;
  s->w = 1;
}

void as_bar(struct shape *s, int x, int y) {
  s->kind = &bar;
  s->x = x;
  s->y = y;
  s->h = 1;
}

void as_box(struct shape *s, int x, int y) {
  s->kind = &box;
  s->x = x;
  s->y = y;
}

void paint(struct shape *s) {
  draw(s->x, s->y, '*');
  draw(s->x + s->w, s->y, '*');
}

void erase(struct shape *s) {
  draw(s->x, s->y, ' ');
  draw(s->x + s->w, s->y, ' ');
}
