static int next(int n) { return n + 1; }
int after(int n) { return next(n); }
