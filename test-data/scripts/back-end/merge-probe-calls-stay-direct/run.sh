# A DTrace probe on macOS does not become a parameter. The linker patches each direct call of it,
# and defines no such symbol.
pareir cc clang --target=arm64-apple-macos13 -Oz -mno-outline -c probes.c
kinds=$(llvm-objdump --reloc probes.o | awk '/dtrace_probe/ { print $2 }' | sort --unique | xargs)
[[ $kinds == ARM64_RELOC_BRANCH26 ]] || fail "the probes are not only called: $kinds"
ld64.lld -arch arm64 -platform_version macos 13 13 -dylib probes.o -o probes.dylib
