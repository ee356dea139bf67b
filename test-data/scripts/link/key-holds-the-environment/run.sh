# A variable that lld or clang reads has its effect on a link with a warm cache.
# each setting: LLD_VERSION=custom CCC_OVERRIDE_OPTIONS=#+-Wl,-mllvm,-align-all-functions=7
compile_steps -O2
fill_cache clang -O2 -flto -rdynamic step?.o
export "$setting"
sees_the_change clang -O2 -flto -rdynamic step?.o
