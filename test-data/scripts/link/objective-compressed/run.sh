# With `--objective=compressed`, the program is no larger than lld's own after gzip or brotli.
# each target: x86_64-linux-gnu wasm32-wasi
need gzip gzip
need brotli brotli
cp "$PROJECT"/test-data/scripts/stack-machine.c .
link=(clang --target="$target" -Oz -flto stack-machine.c -Wl,--strip-all -o program)
"${link[@]}" -fuse-ld=lld
mv program plain
pareir link --objective=compressed "${link[@]}"
gzipped() { gzip -9 <"$1" | wc --bytes; }
after_brotli() { brotli <"$1" | wc --bytes; }
no_larger gzipped plain program
no_larger after_brotli plain program
