# A caller's registers survive code that is outlined from outlined code. Before LLVM 22, the epilogue
# of a preserve_mostcc function that calls another can pop its padding into rcx, which it must keep.
# each version: 14 16 19 22
compiler=clang-$version
need "$compiler" "$compiler"
flags=(-Oz -fno-asynchronous-unwind-tables -fPIE -c nested.c)

"$compiler" "${flags[@]}" -o plain.o
clang plain.o -o plain
./plain

pareir cc "$compiler" "${flags[@]}" -o small.o
clang small.o -o small
./small || fail "a0 returns another number"
