# If LLVM refuses one of pareir's options, the job runs without them, and a warning says so.
cp "$PROJECT"/test-data/scripts/stack-machine.c .
cat >newer <<'END'
#!/bin/sh
case "$*" in *ext-tsp*) echo "Unknown command line argument" >&2; exit 1 ;; esac
exec ld.lld "$@"
END
chmod +x newer
pareir link clang -Oz -flto --ld-path="$PWD/newer" stack-machine.c -o ours 2>log
grep --quiet '^warning: pareir does without .*Unknown command line argument' log
clang stack-machine.c -o plain
same output "$(./plain)" "$(./ours)"
