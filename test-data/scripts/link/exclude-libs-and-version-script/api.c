int named(int), unnamed(int);
int api(int x) { return named(x) + unnamed(x); }
