# Under `make -j2` at most two jobs run at once, and make gets its tokens back.
need make make
most_at_once() {
  awk '{ running += $1; if (running > most) most = running } END { print most }' log
  rm log
}
sed -i "s|LOG|$PWD/log|; s|LLD|$(command -v ld.lld)|" ld.lld
chmod +x ld.lld
compile_steps -Oz
command=(pareir link --no-cache --partitions 16 -j 8)
command+=(clang -flto -fuse-ld=lld --ld-path="$PWD/ld.lld" -rdynamic step?.o -o program)

"${command[@]}"
alone=$(most_at_once)
((alone > 2)) || fail "even without make, only $alone jobs ran at once"

printf 'all:\n\t+%s\n' "${command[*]}" >Makefile
make --silent -j2 2>errors
same "messages" "" "$(<errors)"
same "jobs at once" 2 "$(most_at_once)"
