# `pareir cc ccache clang` optimizes and gets hits, but never one from a plain build, from other
# options or from another pareir. ccache may be named, or be a link with the compiler's name.
# each form: named linked
need ccache ccache
export CCACHE_DIR=$PWD/ccache
write_flash_driver
mkdir links
ln -s "$(command -v ccache)" links/clang
case $form in
  named) compiler=(ccache clang) ;;
  linked) compiler=(links/clang) ;;
esac
compile=("${compiler[@]}" -Oz -c flash.c)
hits() { ccache --print-stats | awk '/_cache_hit/ { hits += $2 } END { print hits }'; }

"${compile[@]}"
pareir cc "${compile[@]}"
shares_code flash.o
same hits 0 "$(hits)"

mv flash.o first.o
pareir cc "${compile[@]}"
cmp first.o flash.o
same hits 1 "$(hits)"

PAREIR_PASSES= pareir cc "${compile[@]}"
shares_no_code flash.o
pareir cc --skip "{flash_*,it's}" "${compile[@]}"
shares_no_code flash.o
cp "$(command -v pareir)" other-pareir
./other-pareir cc "${compile[@]}"
same hits 1 "$(hits)"

"${compile[@]}"
shares_no_code flash.o
same hits 2 "$(hits)"

# No cache holds pareir's reports.
pareir cc --remarks remarks.yaml "${compile[@]}"
test -s remarks.yaml

# ccache passes on what it cannot cache, and all calls when it is turned off.
pareir cc "${compiler[@]}" -Oz -shared -fPIC flash.c -o flash.so
shares_code flash.so
rm flash.o
CCACHE_DISABLE=1 pareir cc "${compile[@]}"
shares_code flash.o

# The user's own extra files still count.
export CCACHE_EXTRAFILES=$PWD/extra
for content in one two; do
  echo $content >extra
  pareir cc "${compile[@]}"
done
same hits 2 "$(hits)"
