# Without its tiles' shapes, AMX code is smaller and traps. A search must not prefer that.
cat >tiles.c <<'END'
#include <immintrin.h>
void multiply(void *a, void *b, void *c, short rows, short columns) {
  __tile1024i left = {rows, columns}, right = {rows, columns}, sum = {rows, columns};
  __tile_loadd(&left, a, 64);
  __tile_loadd(&right, b, 64);
  __tile_zero(&sum);
  __tile_dpbssd(&sum, left, right);
  __tile_stored(c, 64, sum);
}
END
stores_of_shapes() {
  llvm-objdump --disassemble-symbols=multiply "$1" >listing
  count 'mov[bw].*[(]%r[bs]p[)]$' listing
}
link=(clang -Oz -flto -mamx-int8 -mavx512f -fPIC -shared tiles.c)
"${link[@]}" -fuse-ld=lld -o plain
pareir link --effort=max "${link[@]}" -o ours
(($(stores_of_shapes plain) >= 6)) || fail "the plain build stores no shapes"
same "stores of shapes" "$(stores_of_shapes plain)" "$(stores_of_shapes ours)"
