extern "C" int puts(const char *);
static int early = puts("first file");
