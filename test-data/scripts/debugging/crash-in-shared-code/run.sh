# A crash in shared code shows a copy's line, its inlined frames and its variables, under a name
# that says that it is shared. The next frame is the true caller's.
# each mode: cc link
# each version: -gdwarf-4 -gdwarf-5
source "$PROJECT/test-data/scripts/shared-code.sh"
build_shared "$mode" "$version"
debug ./app run backtrace up 'print p->d'
expect_line '^#0 .* follow \(p=0x.* at app.c:6$' session
expect_line '^#1 .*outlined[.][0-9a-f]+ \[shared\] \(p=.*0x.* at app.c:11$' session
expect_line '^#2 .* second \(.* at app.c:17$' session
expect_line '^[$]1 = 4$' session
llvm-dwarfdump --verify --quiet app
