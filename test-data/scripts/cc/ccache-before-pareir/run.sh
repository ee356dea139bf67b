# With the compiler check of docs/cc.md, `ccache pareir cc clang` gets hits, but never one from
# other options, another pareir or another compiler.
need ccache ccache
export CCACHE_DIR=$PWD/ccache
export CCACHE_COMPILERCHECK='%compiler% cc --identity clang'
write_flash_driver
hits() { ccache --print-stats | awk '/_cache_hit/ { hits += $2 } END { print hits }'; }
mkdir programs
cp "$(command -v pareir)" programs/
printf '#!/bin/sh\nexec %s "$@"\n' "$(command -v clang)" >programs/clang
chmod +x programs/clang
PATH=$PWD/programs:$PATH

for _ in miss hit; do
  ccache pareir cc clang -Oz -c flash.c
  shares_code flash.o
done
same hits 1 "$(hits)"

PAREIR_PASSES= ccache pareir cc clang -Oz -c flash.c
shares_no_code flash.o
PAREIR_OPTIONS='--skip flash_*' ccache pareir cc clang -Oz -c flash.c
shares_no_code flash.o
ccache pareir cc --skip 'flash_*' clang -Oz -c flash.c
shares_no_code flash.o
for program in pareir clang; do
  touch --date=2020-01-01 programs/$program
  ccache pareir cc clang -Oz -c flash.c
done
for _ in first second; do
  PAREIR_OPTIONS='--remarks remarks.yaml' ccache pareir cc clang -Oz -c flash.c
  rm remarks.yaml
done
same hits 1 "$(hits)"
