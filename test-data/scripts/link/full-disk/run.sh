# With no room for scratch files, the link fails or gives the usual bytes, never an unoptimized
# program. A limit on the size of files plays the full disk.
{
  echo 'void use(int);'
  for i in {1..100}; do echo "void f$i(int x) { use(x); use(1); use(2); use(3); use(x + $i); }"; done
  echo 'int main(void) {'
  for i in {1..100}; do echo "f$i($i);"; done
  echo '}'
} >main.c
echo 'void use(int x) {}' >use.c
clang -Oz -g -flto -fno-inline -c main.c
clang -c use.c
llvm-ar rcs libmain.a main.o
command=(clang -flto -s use.o libmain.a)
pareir link --no-cache "${command[@]}" -o usual
if (ulimit -c 0 -f 16 && pareir link "${command[@]}" -o limited 2>errors); then
  cmp usual limited
fi

# Whatever that link left in the cache does no harm.
pareir link "${command[@]}" -o again
cmp usual again
