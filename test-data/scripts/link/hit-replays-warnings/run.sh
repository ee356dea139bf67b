# A link prints each of the back end's warnings once, and again when the cache answers.
# No passes run, since they would give the similar functions one body.
warnings() {
  grep -oE "stack frame size.*" "$1" | sort
}
compile_steps -O2 -Wframe-larger-than=64
command=(clang -O2 -flto -rdynamic step?.o -o program)
"${command[@]}" -fuse-ld=lld 2>plain
expected=$(warnings plain)
link_in_parts --passes= "${command[@]}" 2>cold
same "cold warnings" "$expected" "$(warnings cold)"
link_in_parts --passes= "${command[@]}" 2>warm
ran_no_jobs
same "warm warnings" "$expected" "$(warnings warm)"
! link_in_parts --passes= "${command[@]}" -Wl,--fatal-warnings 2>fatal || fail "--fatal-warnings has no effect"
