# With no passes, the files and messages are clang's under options that act on the back end, or that
# record the command.
# each group: records instruments targets
while read -r -a options; do
  compiles_as_clang clang -Oz -c "$PWD/sample.c" "${options[@]}"
done <"$group.txt"
