extern _Thread_local int depth;
int descend(int);

__attribute__((import_module("host"), import_name("scale"))) int scale(int);
__attribute__((export_name("renamed"))) int by_attribute(int n) { return scale(descend(n)); }
int by_option(void) { return depth; }
int unexported(void) { return 1; }
