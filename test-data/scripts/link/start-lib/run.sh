# If the first bitcode object is between --start-lib and --end-lib, the others are still linked.
clang -Oz -flto -fPIC -c unused.c api.c
link_both clang -flto -shared -Wl,--start-lib unused.o -Wl,--end-lib api.o
same exports "$(exports plain)" "$(exports ours)"
