# An archive that --exclude-libs names ahead of the objects stays unexported.
# each archive: -fno-lto -flto
clang -Oz -fPIC "$archive" -c helper.c
clang -Oz -fPIC -flto -c api.c
llvm-ar rcs libhelper.a helper.o
link_both clang -flto -shared -Wl,--exclude-libs,libhelper.a api.o libhelper.a
same exports "$(exports plain)" "$(exports ours)"
