int named(int x) { return x * 3; }
int unnamed(int x) { return x * 5; }
