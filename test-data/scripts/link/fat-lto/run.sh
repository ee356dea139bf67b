# Fat LTO objects link, with each constructor once.
clang -Oz -flto -ffat-lto-objects -c plugin.c main.c
pareir link clang -Oz -flto -ffat-lto-objects main.o plugin.o -o program
same output registered "$(./program)"
