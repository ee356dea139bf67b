# Small files with short repeats do not grow on AArch64.
# each target: aarch64-linux-gnu arm64-apple-macos13
# each level: -Oz -O2
# each repeat: exits fields calls walks
does_not_grow code_and_unwind_tables --target="$target" "$level" "$repeat.c"
