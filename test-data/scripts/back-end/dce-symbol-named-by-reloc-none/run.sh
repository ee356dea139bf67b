# A symbol that only llvm.reloc.none names keeps its definition or its weak binding.
pareir opt input.ll -Oz -o output.ll
llc -filetype=obj -relocation-model=pic output.ll -o output.o
llvm-nm --undefined-only output.o >undefined
forbid ' U optional' undefined "a symbol is undefined and not weak"
clang -fuse-ld=lld output.o -o program
