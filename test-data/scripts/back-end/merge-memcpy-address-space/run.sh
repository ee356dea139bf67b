# A copy of a fixed size out of __seg_gs still compiles. One of a variable size cannot be lowered.
clang -Oz -c copies.c
pareir cc clang -Oz -fno-crash-diagnostics -c copies.c
