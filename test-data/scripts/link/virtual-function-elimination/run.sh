# Virtual function elimination drops the function that nothing calls, and keeps the other.
flags=(-Oz -flto -fvisibility=hidden -fwhole-program-vtables -fvirtual-function-elimination)
clang++ "${flags[@]}" -c main.cpp
link_in_parts clang++ "${flags[@]}" main.o -o program
./program
forbid 'never called' program "an unused virtual function is still there"
