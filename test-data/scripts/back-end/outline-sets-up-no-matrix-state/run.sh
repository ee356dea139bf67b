# No new function sets up AArch64's matrix state (ZA) of its own.
pareir cc clang --target=aarch64-linux-gnu -march=armv9-a+sme -Oz -mno-outline -S talk.c
starts=$(count '^\ssmstart\sza' talk.s)
((starts == 3)) || fail "ZA is set up $starts times for 3 functions"
