static int base = 7;

void set(int n) { base = n; }
int part(int n) { return n + base; }
