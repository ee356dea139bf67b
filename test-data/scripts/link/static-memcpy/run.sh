# A program's static `memcpy` neither replaces the C library's nor is replaced by it.
# each partitions: 2 8
clang -Oz -flto -ffreestanding -c main.c
pareir link --partitions "$partitions" clang -Oz -flto -static main.o -o program
./program
