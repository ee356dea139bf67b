int door(int), same(int);
__attribute__((used, retain, section("steps"))) static const int two = 5;
extern const int __start_steps[], __stop_steps[];
int main(int n, char **v) { return door(n) != same(n) || __stop_steps - __start_steps != 2; }
