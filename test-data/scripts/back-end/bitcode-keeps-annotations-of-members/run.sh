# LLVM finds the annotations of typedefs and members in the bitcode that pareir writes.
# each version: 16 19 22
echo 'typedef int count __attribute__((btf_decl_tag("a"))); struct { count n __attribute__((btf_decl_tag("b"))); } all;' >tags.c
"clang-$version" -g -c -emit-llvm tags.c -o input.bc
pareir opt input.bc -o output.bc
"llvm-dis-$version" output.bc
same annotations 2 "$(count 'DIDerivedType.*annotations:' output.ll)"
