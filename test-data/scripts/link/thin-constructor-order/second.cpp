extern "C" int puts(const char *);
inline int shared = puts("inline variable");
static int late = shared ? puts("second file") : puts("too early");
int main() {}
