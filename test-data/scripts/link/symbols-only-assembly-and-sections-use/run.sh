# A function that only top-level assembly calls, a label that only assembly defines, and equal
# records found through __start_ and __stop_ all survive.
clang -Oz -flto -c door.c main.c
pareir link clang -Oz -flto door.o main.o -Wl,--gc-sections -o program
./program
