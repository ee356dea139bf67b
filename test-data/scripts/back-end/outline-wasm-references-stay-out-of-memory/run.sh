# A region with several host references as results does not return them in a struct, since wasm
# cannot store them in memory.
pareir cc clang --target=wasm32 -mreference-types -Oz -fno-crash-diagnostics -c references.c
