# The map describes the final program, and is the same when the cache answers.
compile_steps -Oz
command=(clang -flto -rdynamic step?.o -Wl,-Map=program.map -o program)
link_in_parts "${command[@]}"
for symbol in main step{0..5}; do
  address=$(llvm-nm program | awk -v name="$symbol" '$3 == name { sub(/^0+/, "", $1); print $1 }')
  same "lines for $symbol at $address" 1 "$(count "^ *$address .* $symbol\$" program.map)"
done
mv program.map cold.map
link_in_parts "${command[@]}"
ran_no_jobs
diff cold.map program.map >&2
