__attribute__((export_name("unwanted"))) int unwanted(void) { return 2; }
