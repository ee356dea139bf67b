# A version script and --exclude-libs decide together what an archive exports.
# each rest: global local
echo "{ global: api; named; $rest: *; };" >exports.map
clang -Oz -fPIC -flto -c api.c helper.c
llvm-ar rcs libhelper.a helper.o
link_both clang -flto -shared -Wl,--exclude-libs,libhelper.a,--version-script=exports.map \
  api.o libhelper.a
same exports "$(exports plain)" "$(exports ours)"
