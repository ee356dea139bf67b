# Traps marked nomerge, and those in inline assembly, stay in their own functions. A fault handler
# knows a failed check only by its address.
pareir cc clang -std=gnu23 -Oz -S traps.c
owners=$(awk '/^[a-z][^ ]*:/ { name = $1 } /^\tud2/ { print name }' traps.s | xargs)
expected='marked1: marked2: marked3: written1: written2: written3:'
[[ $owners == "$expected" ]] || fail "the traps are in $owners"
