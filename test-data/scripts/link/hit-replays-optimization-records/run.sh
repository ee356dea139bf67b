# The optimization record has its usual name, covers all partitions and both of LLVM's stages, and
# is written again when the cache answers.
compile_steps -O2
command=(clang -O2 -flto -rdynamic -fsave-optimization-record step?.o -o out/program)
mkdir out && "${command[@]}" -fuse-ld=lld && mv out plain
mkdir out && link_in_parts "${command[@]}" && mv out cold
same files "$(ls plain)" "$(ls cold)"
cat cold/*.yaml >records
for pattern in 'Pass: +inline' 'Pass: +asm-printer' 'Function: +step'{0..4}; do
  grep --quiet -E "$pattern" records || fail "no record has '$pattern'"
done
mkdir out && link_in_parts "${command[@]}"
ran_no_jobs
diff --recursive cold out >&2
