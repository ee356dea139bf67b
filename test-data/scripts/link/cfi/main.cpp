struct B { virtual int f() = 0; };
template <int N> struct D : B { int f() override { return N; } };
B *volatile all[] = {new D<1>, new D<2>, new D<3>};
int main() { return all[0]->f() + all[1]->f() - all[2]->f(); }
