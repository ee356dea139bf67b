# A wasm global or table does not become a parameter, since instructions name it outright.
# each kind: table global
pareir cc clang --target=wasm32 -mreference-types -Oz -fno-crash-diagnostics -c "$kind.c"
