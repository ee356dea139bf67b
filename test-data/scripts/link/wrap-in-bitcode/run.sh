# Under --wrap, calls reach the wrapper and __real_ reaches the original, though the original has an
# equal twin and all is bitcode.
clang -Oz -flto -c lib.c main.c
pareir link clang -Oz -flto main.o lib.o -Wl,--wrap=price -o program
./program || fail "a call went to the wrong side of the wrapper"
