# CMake's own switch for LTO works. It gives clang -flto=thin.
need cmake cmake
need ninja ninja-build
cmake -B build -G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS='-Oz -flto' \
  -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON -DCMAKE_C_LINKER_LAUNCHER='pareir;link' >log
cmake --build build >&2
build/app
