# A report has real bytes: its totals are llvm-size's or the file's, all its tables add up to them,
# and asking for it changes nothing in the program.
# each target: x86_64-linux-gnu aarch64-linux-gnu riscv64-linux-gnu wasm32-wasi
# each strip: -Wl,--gc-sections -Wl,--strip-all
cp "$PROJECT/test-data/scripts/shared-code.c" app.c
echo 'const char *table[] = {"one", "two"}; int (*const handlers[])(int) = {unrelated};
  __attribute__((constructor)) static void start(void) { use(*table[sink]); use(handlers[sink](1)); }' |
  cat <(echo 'void use(int); int unrelated(int); extern volatile int sink;') - >tables.c
clang --target="$target" -Oz -flto -c app.c tables.c
link=(clang --target="$target" -Oz -flto -fuse-ld=lld "$strip" app.o tables.o -o app)
size=text_and_data
if [[ $target == wasm* ]]; then
  link+=(--no-wasm-opt)
  size='stat --format=%s'
fi
pareir link --passes= "${link[@]}"
before=$($size app)
pareir link "${link[@]}"
mv app unreported
pareir link --report reports/ "${link[@]}"
cmp app unreported

report=reports/app.report.json
same bytes "{'before': $before, 'after': $($size app)}" "$(json $report 'it["bytes"]')"
for side in before after; do
  for table in sections symbols; do
    same "$table $side" "$(json $report "it['bytes']['$side']")" \
      "$(json $report "sum(row['bytes']['$side'] for row in it['$table'] if row['kind'] != 'bss')")"
  done
done
same groups "$($size app)" "$(json $report 'sum(row["code"]["after"] + row["data"]["after"] for row in it["groups"])')"
same passes $((before - $($size app))) "$(json $report 'sum(row["saved"] for row in it["passes"])')"
same group app.c "$(json $report 'next(row["group"] for row in it["symbols"] if row["name"] == "second")')"
same user use "$(json $report 'next(row["name"] for row in it["symbols"] if row["name"] == "use" and "symbol" in row["kept_by"])')"
expect_line '[0-9]+  app.c$' reports/app.report.txt
expect_line '^Stack: at most [0-9]+ bytes' reports/app.report.txt
expect_line '<h1>app</h1>' reports/app.report.html
echo "$before -> $($size app) bytes"
