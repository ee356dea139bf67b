# C++ compiled with -funified-lto links.
pareir link clang++ -Oz -flto -funified-lto main.cpp -o program
./program

# Constructors run in lld's order, which depends on whether it merges the modules.
printf 'extern "C" int puts(const char *);\nstatic int plain = puts("plain");\n' >first.cpp
sed 's/static int plain.*/inline int keyed = puts("keyed");/' first.cpp >second.cpp
cp first.cpp third.cpp
clang++ -Oz -flto -funified-lto -c main.cpp first.cpp second.cpp third.cpp
for mode in full thin; do
  link_both clang++ -flto "-Wl,--lto=$mode" first.o second.o third.o main.o
  same "output under --lto=$mode" "$(./plain)" "$(./ours)"
done
