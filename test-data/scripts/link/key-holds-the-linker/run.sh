# Another lld at the same path, with the same version, size and date, is not answered from the cache.
install_linker() {
  printf '#!/bin/sh\nexec %s "$@" -mllvm -align-all-functions=%s\n' "$(command -v ld.lld)" "$1" >ld.lld
  chmod +x ld.lld
  touch --date=2020-01-01 ld.lld
}
compile_steps -O2
command=(clang -O2 -flto -fuse-ld=lld --ld-path="$PWD/ld.lld" -rdynamic step?.o)
install_linker 5
fill_cache "${command[@]}"
install_linker 7
sees_the_change "${command[@]}"
