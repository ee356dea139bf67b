# Code with split stacks may call the C library, which has none.
cp "$PROJECT"/test-data/scripts/stack-machine.c .
link_both clang -Oz -flto -fsplit-stack stack-machine.c
same output "$(./plain)" "$(./ours)"
