# A version script may name a symbol under `local:`, as zlib's does.
clang -Oz -flto -fPIC -c api.c
link_both clang -flto -shared api.o -Wl,--version-script=api.map
same exports "$(exports plain)" "$(exports ours)"
