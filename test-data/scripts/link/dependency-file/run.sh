# The depfile of a link lists the objects, and only files that exist.
clang -Oz -flto -c main.c
pareir link clang -flto main.o -Wl,--dependency-file=program.d -o program
grep --quiet main.o program.d || fail "main.o is not listed"
for file in $(tr -d '\\:' <program.d); do
  [[ -e $file ]] || fail "$file is listed, but does not exist"
done
