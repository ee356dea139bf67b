# With -mbranch-protection, each function that saves its return address signs it, new ones too.
# each machine: cortex-m aarch64
case $machine in
  cortex-m)
    flags=(--target=thumbv8.1m.main-none-eabi -march=armv8.1-m.main+pacbti)
    save='^\spush.*lr'
    sign='^\spac(bti)?\s'
    ;;
  aarch64)
    flags=(--target=aarch64-linux-gnu)
    save='^\sst[pr].*x30'
    sign='^\s(hint\s#25|paciasp)'
    ;;
esac
pareir cc clang "${flags[@]}" -mbranch-protection=standard -Oz -mno-outline -S talk.c
saved=$(count "$save" talk.s)
signed=$(count "$sign" talk.s)
((saved > 0 && saved == signed)) || fail "$saved return addresses are saved and $signed signed"
