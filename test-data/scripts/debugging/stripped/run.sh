# A map explains a stripped program, even in a backtrace of one that was loaded anywhere.
source "$PROJECT/test-data/scripts/shared-code.sh"
PAREIR_OPTIONS='--map app.map' build_shared link -g
mv app with-symbols
pareir link --map app.map clang -Oz -g -flto -fuse-ld=lld -s app.c -o app
debug ./app run backtrace
grep '^#' session >trace
forbid second trace "the program is not stripped"
pareir explain app --map app.map <trace >explained
expect_line '^#0 ' explained
expect_line 'inlined in second at .*app.c:18:7$' explained
expect_line '^ +main at .*app.c:48:' explained
forbid ' first ' explained "the other copy is listed"

must_fail pareir explain app 0x1000 2>error
expect_line 'app is stripped; link it with `--map FILE`' error
pareir link --passes= clang -Oz -g -flto -fuse-ld=lld app.c -o other
must_fail pareir explain other --map app.map main 2>error
expect_line 'app.map is the map of another build' error
head --bytes=200 app.map >damaged.map
must_fail pareir explain app --map damaged.map main 2>error
expect_line 'damaged.map: it is no map' error
