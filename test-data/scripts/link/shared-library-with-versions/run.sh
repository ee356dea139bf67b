# A shared library exports the same symbols in the same versions, and its user can still override one.
compile_steps -Oz -fPIC
clang -Oz -flto -fPIC -c library.c
command=(clang -flto -shared -Wl,--version-script=library.map,-soname,library.so library.o step?.o)
mkdir plain ours
"${command[@]}" -fuse-ld=lld -o plain/library.so
link_in_parts "${command[@]}" -o ours/library.so
was_partitioned
same exports "$(exports plain/library.so)" "$(exports ours/library.so)"
clang -fuse-ld=lld user.c plain/library.so -o user
expected=$(LD_LIBRARY_PATH=plain ./user)
same output "$expected" "$(LD_LIBRARY_PATH=ours ./user)"
