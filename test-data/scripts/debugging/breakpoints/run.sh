# A breakpoint on a function that was merged stops for its own calls, and a backtrace names it.
# each mode: cc link
source "$PROJECT/test-data/scripts/shared-code.sh"
build_shared "$mode" -g -no-pie
forbid ' (g2|scale7)$' symbols "a function was not merged"
for function in g1:44 g2:45 scale3:46 scale7:47; do
  name=${function%:*}
  debug ./app "break $name" run backtrace
  expect_line "^Breakpoint 1(.1)?, .*$name " session
  expect_line "^#[12] .*main .* at app.c:${function#*:}$" session
done

debug ./app 'break app.c:35' 'ignore 1 1' run backtrace
expect_line '^#0 .*g1 or g2 \[shared\] \(count=' session
expect_line '^#1 .* g2 ' session

# The other copy's line is in no line table, so explain says where to stop.
pareir explain app app.c:39 >answer
expect_line '^  g2 at .*app.c:39:' answer
debug ./app "break *$(head --lines=1 answer | cut -d' ' -f1)" run
expect_line '^Breakpoint 1, .*g1 or g2' session
