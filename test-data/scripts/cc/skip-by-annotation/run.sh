# `annotate("pareir:skip")` and a demangled name spare a function as its symbol does under `--skip`,
# in `opt`, in `cc` and in a link of several partitions. Another annotation spares nothing.
# each command: opt cc link
compile_steps -Oz -fPIC

# build ANNOTATION OPTION... makes `result` from functions that are local to a namespace.
build() {
  write_flash_driver "static __attribute__((noinline, annotate(\"$1\")))"
  shift
  cat >driver.cpp <<END
namespace chip {
#include "flash.c"
}
unsigned update(chip::registers *r, unsigned a) {
  return flash_erase(r, a) + flash_write(r, a, a + 1) + flash_lock(r, a);
}
END
  case $command in
    opt)
      clang -Oz -c -emit-llvm driver.cpp
      pareir opt -Oz "$@" driver.bc -o small.bc
      llc -filetype=obj small.bc -o result
      ;;
    cc) pareir cc "$@" clang -Oz -c driver.cpp -o result ;;
    link)
      link_in_parts "$@" clang -Oz -flto -fPIC -shared driver.cpp step?.o -o result
      was_partitioned
      ;;
  esac
  llvm-objdump --disassemble result >code
}

# Only the driver's functions hold this number, and each has it unless they share their code.
copies_of_the_key() { count 0x45670123 code; }

build other
same "copies with no skipping" 1 "$(copies_of_the_key)"
build pareir:skip
same "copies with the annotation" 3 "$(copies_of_the_key)"
build other --skip 'chip::flash_*'
same "copies with a pattern" 3 "$(copies_of_the_key)"
build other --skip chip::flash_lock
same "copies with one name" 2 "$(copies_of_the_key)"
