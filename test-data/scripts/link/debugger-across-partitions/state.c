struct point { int x, y; };
struct point origin = {3, 4};
static volatile int visits = 17;
int visit(void) { return visits++ + origin.x; }
