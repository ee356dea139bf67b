typedef __externref_t ref;
ref make(int), join(ref, ref), child(ref, int);
void show(ref, ref), hide(ref), note(int);
#define BUILD \
  ref a = make(n), b = child(a, 3), c = join(a, b), e = child(c, n + 70000); \
  c = join(c, e); \
  e = child(join(e, a), 5); \
  c = join(child(c, n * 9), b); \
  e = join(e, child(b, n ^ 4000));

void one(int n) {
  BUILD
  if (n > 3) show(c, e);
}

void two(int n) {
  note(n);
  BUILD
  hide(e);
  hide(c);
}

void three(int n) {
  BUILD
  while (n--) show(e, c);
}

void four(int n) {
  if (!n) return;
  BUILD
  note(1);
  show(e, join(c, c));
}
