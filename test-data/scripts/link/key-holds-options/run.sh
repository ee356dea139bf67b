# An option for LLVM that is added to the link is not answered from the cache.
# each option: -Wl,-mllvm,-align-all-functions=7 -Wl,-plugin-opt=mcpu=haswell -Wl,--lto-CGO0
compile_steps -O2
# A function's own processor would override the link's.
for file in step?.o; do
  llvm-dis "$file" -o - | sed -E 's/"(target-cpu|target-features|tune-cpu)"="[^"]*"//g' >text.ll
  llvm-as text.ll -o "$file"
done
fill_cache clang -O2 -flto -rdynamic step?.o
sees_the_change clang -O2 -flto -rdynamic step?.o "$option"
