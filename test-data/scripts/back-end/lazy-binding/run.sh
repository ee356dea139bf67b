# A library that calls a missing function only on a path that is never taken still loads under
# lazy binding.
clang load.c -o load
clang -Oz -fPIC -shared library.c -o plain.so
./load ./plain.so
pareir cc clang -Oz -fPIC -shared library.c -o small.so
./load ./small.so
