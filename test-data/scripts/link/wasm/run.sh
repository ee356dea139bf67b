# A wasm module with an archive and thread-local data has the same imports, exports and results.
# each archive: -flto -fno-lto
# each threads: -mno-atomics -matomics
need node nodejs
flags=(--target=wasm32 -Oz -mbulk-memory "$threads")
clang "${flags[@]}" -flto -c api.c
clang "${flags[@]}" "$archive" -c member.c unused.c
llvm-ar rcs libmembers.a member.o unused.o
command=(clang "${flags[@]}" -flto -nostdlib api.o libmembers.a)
command+=(-Wl,--no-entry,--export=by_option,--export=__wasm_call_ctors)
[[ $threads == -mno-atomics ]] || command+=(-Wl,--shared-memory,--max-memory=1048576)
"${command[@]}" -o plain
link_in_parts "${command[@]}" -o ours
node observe.mjs plain >expected
node observe.mjs ours >actual
diff expected actual >&2
