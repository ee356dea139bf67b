# gdb shows the same frames, lines, locals and globals as after full LTO.
# each level: -O0 -O2
# No passes run, since they would give the similar functions one body.
need gdb gdb
observe() {
  gdb -batch -nx -ex 'set print frame-arguments none' -ex 'set print address off' -x commands "$1" |
    grep -E '^[#$][0-9]'
}
compile_steps "$level" -g
clang "$level" -g -flto -c state.c
command=(clang "$level" -g -flto -rdynamic step?.o state.o)
"${command[@]}" -fuse-ld=lld -o plain
link_in_parts --passes= "${command[@]}" -o ours
was_partitioned
observe plain >expected
observe ours >actual
same "values shown" 4 "$(count '^[$][0-9] = [0-9{]' expected)"
diff expected actual >&2
