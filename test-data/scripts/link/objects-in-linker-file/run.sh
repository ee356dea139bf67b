# Bitcode that only lld finds, through a response file, a script or -l, is in the program once.
# each input: -Wl,@objects.rsp objects.ld -l:plugin.o
clang -Oz -flto -c plugin.c main.c
echo plugin.o >objects.rsp
echo 'INPUT(plugin.o)' >objects.ld
pareir link clang -flto main.o -L. "$input" -o program
same output registered "$(./program)"
