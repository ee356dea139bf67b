# A freestanding memcpy whose helpers copy fixed sizes does not call itself for ever.
clang -Oz -ffreestanding memcpy.c main.c -o plain
./plain
pareir cc clang -Oz -ffreestanding memcpy.c main.c -o small
timeout 2 ./small
