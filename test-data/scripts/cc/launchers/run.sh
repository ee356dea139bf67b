# With a launcher before clang, `cc` and `link` optimize all the same, or say that they do not.
# each command: cc link
need ccache ccache
export CCACHE_DIR=$PWD/ccache
write_flash_driver
build=(-Oz -shared -fPIC flash.c -o flash.so)
[[ $command == cc ]] || build+=(-flto)

# Stand-ins for a launcher that pareir knows, and for a compiler that has clang inside.
printf '#!/bin/sh\nexec "$@"\n' >distcc
printf '#!/bin/sh\n[ "$1" = cc ] || exit 1\nshift\nexec clang "$@"\n' >zig
chmod +x distcc zig

for launcher in env 'env -u HOME A=1' 'nice -n 5' 'timeout 100 ccache' ccache ./distcc; do
  rm -f flash.so
  pareir $command $launcher clang "${build[@]}" 2>messages
  shares_code flash.so
  forbid . messages "$launcher is not silent"
done

pareir $command ./zig cc "${build[@]}" 2>messages
grep --quiet 'warning: ./zig .* pareir optimizes nothing' messages

# Every job runs in the launcher's surroundings, and pareir keeps its own variables.
mkdir inner
mv flash.c inner/
PAREIR_OPTIONS='--skip flash_*' pareir $command env -i -C inner PATH="$PATH" clang "${build[@]}"
shares_no_code inner/flash.so
