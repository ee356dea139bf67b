# The back-end steps of distributed ThinLTO are optimized, and their objects link and run.
write_flash_driver '__attribute__((used))'
clang -Oz -flto=thin -c main.c part.c flash.c
clang -Oz -flto=thin -fuse-ld=lld -Wl,--thinlto-index-only main.o part.o flash.o -o unused
for name in main part flash; do
  pareir cc clang -Oz -x ir $name.o -fthinlto-index=$name.o.thinlto.bc -c -o $name.native.o
done
shares_code flash.native.o
clang ./*.native.o -o program
./program
