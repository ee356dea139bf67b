# explain lists every copy, and with the caller's address the true one.
# each mode: cc link
# each debug: -g -gsplit-dwarf -gz
source "$PROJECT/test-data/scripts/shared-code.sh"
build_shared "$mode" -g "$debug" -no-pie
debug ./app run 'print/x $pc' 'frame function second' 'print/x $pc'
crash=$(sed -n 's/^[$]1 = //p' session) caller=$(sed -n 's/^[$]2 = //p' session)

pareir explain app "$crash" >all
expect_line "^$crash in outlined[.].*, shared by 2 copies$" all
expect_line '^  follow at .*app.c:6:.*, inlined in first at .*app.c:11:7$' all
expect_line '^  follow at .*app.c:6:.*, inlined in second at .*app.c:18:7$' all

pareir explain app "$crash" "$caller" >narrowed
expect_line 'for 1 of 2 copies$' narrowed
expect_line 'inlined in second at .*app.c:18:7$' narrowed
forbid first narrowed "the other copy is listed"

pareir explain --json app "$(grep --only-matching --max-count=1 'outlined[.].*' symbols)" >symbol
same lines "[[10, 11, 12], [17, 18, 19]]" "$(json symbol '[source["lines"] for source in it[0]["sources"]]')"
pareir explain app scale7 >erased
expect_line '^  scale7 at .*app.c:31' erased
must_fail pareir explain app no_such_function 2>error
expect_line 'no code of app stands for `no_such_function`' error
