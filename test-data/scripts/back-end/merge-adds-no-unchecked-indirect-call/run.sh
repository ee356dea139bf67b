# Code that had only direct calls gains no indirect call without the check that the build asks for.
# each check: ptrauth kcfi
case $check in
  ptrauth)
    pareir cc clang --target=arm64e-apple-ios16 -fptrauth-calls -fptrauth-returns -Oz -S walks.c
    forbid '^\s(blr|br)\s' walks.s "a branch is not authenticated"
    ;;
  kcfi)
    pareir cc clang --target=x86_64-linux-gnu -fsanitize=kcfi -Oz -S walks.c
    if ! grep --quiet kcfi_traps walks.s; then
      forbid '(callq|jmpq)\s+\*' walks.s "an indirect call has no type check"
    fi
    ;;
esac
