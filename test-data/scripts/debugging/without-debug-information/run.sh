# Debug information changes no code. Without it, explain still names the callers of shared code.
# each mode: cc link
source "$PROJECT/test-data/scripts/shared-code.sh"
for debug in -g -gline-tables-only -g0; do
  build_shared "$mode" "$debug"
  llvm-objcopy --output-target=binary --only-section=.text app "code$debug"
done
cmp code-g code-g0
cmp code-gline-tables-only code-g0
pareir explain app "$(grep --only-matching --max-count=1 'outlined[.].*' symbols)" >answer 2>note
same callers "first second" "$(tail --lines=+2 answer | xargs)"
expect_line 'compile it with -g' note
