# clang records the order of the uses of a piece of inline assembly. The output must still compile.
# each LEVEL: -O1 -O2 -Oz
pareir cc clang "$LEVEL" -c barriers.c
