# Split debug information goes to its usual folder, where gdb finds it for each partition, and is
# written again when the cache answers.
# No passes run, since they would give the similar functions one body.
need gdb gdb
compile_steps -O2 -g -gsplit-dwarf
command=(clang -O2 -g -gsplit-dwarf -flto -rdynamic step?.o -o out/program)
mkdir out && "${command[@]}" -fuse-ld=lld && mv out plain
mkdir out && link_in_parts --passes= "${command[@]}" && mv out cold
same files "$(ls plain)" "$(ls cold)"
mkdir out && link_in_parts --passes= "${command[@]}"
ran_no_jobs
diff --recursive cold out >&2
printf 'info scope step%s\n' {0..4} >commands
gdb -batch -nx -x commands out/program >session
same "functions with their variable" 5 "$(count '^Symbol table is' session)"
