# A bitcode archive that is taken whole, the way CMake asks for it, runs each constructor once.
clang -Oz -flto -c plugin.c main.c
llvm-ar rcs libplugin.a plugin.o
pareir link clang -flto main.o -Wl,--push-state,--whole-archive libplugin.a -Wl,--pop-state -o program
same output registered "$(./program)"
