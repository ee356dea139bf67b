# For Mach-O and COFF, the link works or the message names the format.
# each target: arm64-apple-macos13 x86_64-w64-mingw32 x86_64-pc-windows-msvc
case $target in
*macos*) entry=-Wl,-e,_start ;;
*mingw*) entry=-Wl,-e,start ;;
*msvc) entry=-Wl,-entry:start,-subsystem:console ;;
esac
pareir link clang -Oz -flto -nostdlib --target="$target" "$entry" start.c -o program 2>errors ||
  grep --quiet -E 'Mach-O|COFF' errors || fail "the format is not named: $(<errors)"
