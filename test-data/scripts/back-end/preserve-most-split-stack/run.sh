# A program with split stacks prints the same. __morestack keeps only the registers of the C
# convention, fewer than preserve_mostcc promises.
clang -Oz -fsplit-stack deep.c -o plain
pareir cc clang -Oz -fsplit-stack deep.c -o small
expected=$(./plain)
actual=$(./small)
[[ $actual == "$expected" ]] || fail "it prints $actual instead of $expected"
