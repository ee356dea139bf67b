# A member of a machine-code archive that the program refers to is linked, and its constructor runs,
# even if the optimizer then drops the reference.
clang -Oz -c codec.c
llvm-ar rcs libcodec.a codec.o
clang -Oz -flto -c main.c
pareir link clang -Oz -flto main.o libcodec.a -o program
./program || fail "the member's constructor did not run"
