# A program's own `malloc` and `puts` are not taken for the C library's in other partitions.
# each partitions: 2 3 8
clang -O2 -flto -c library.c heap.c main.c
pareir link --partitions "$partitions" clang -O2 -flto -rdynamic library.o heap.o main.o -o program
./program
