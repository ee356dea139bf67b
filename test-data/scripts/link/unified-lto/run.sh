# C++ compiled with -funified-lto links.
pareir link clang++ -Oz -flto -funified-lto main.cpp -o program
./program
