# A common symbol has the largest size and the largest alignment, whichever files state them.
# each large: -flto -fno-lto
# each aligned: -flto -fno-lto
echo 'char table[100];' >large.c
echo '_Alignas(4096) char table[8];' >aligned.c
echo 'extern char table[]; char *volatile at = table; int main() { return (long)at % 4096 != 0; }' >main.c
clang -Oz -fcommon "$large" -c large.c
clang -Oz -fcommon "$aligned" -c aligned.c
clang -Oz -flto -c main.c
pareir link clang -flto -rdynamic main.o large.o aligned.o -o program
./program
same size 100 "$(llvm-nm --print-size --radix=d program | awk '$4 == "table" { print $2 + 0 }')"
