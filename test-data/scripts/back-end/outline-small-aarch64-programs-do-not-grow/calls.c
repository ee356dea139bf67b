int say(const char *, ...);
extern int row, col;

void a(int n) {
  say("up");
  say("%d %d", row, col);
  row += n;
}

void b(int n) {
  say("down");
  say("%d %d", row, col);
  row -= n;
}

void c(int n) {
  say("left");
  say("%d %d", row, col);
  col -= n;
}
