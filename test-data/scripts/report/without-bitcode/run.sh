# A link that pareir has no part in still obeys its budget, and gets a report of its file.
cp "$PROJECT/test-data/scripts/shared-code.c" app.c
clang -Oz -c app.c
pareir link --report report.json clang -fuse-ld=lld app.o -o app
same bytes "{'before': None, 'after': $(text_and_data app)}" "$(json report.json 'it["bytes"]')"
must_fail pareir link --max-bytes 100 clang -fuse-ld=lld app.o -o app 2>error
expect_line 'over --max-bytes=100' error
pareir link --report object.json clang -Oz -flto -fuse-ld=lld -r app.c -o part.o 2>warning
expect_line 'part.o gets no report' warning
