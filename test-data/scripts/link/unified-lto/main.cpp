struct B { virtual int f() { return 0; } };
B *volatile b = new B;
int main() { return b->f(); }
