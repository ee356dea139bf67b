# Functions that differ only in the type that they catch each catch their own, and unwinding passes
# through shared code.
pareir cc clang++ -Oz guards.cpp -o program
./program || fail "an exception reached the wrong handler"
