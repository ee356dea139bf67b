# What the scripts that run Cargo share.

# package NAME [LINE...] writes Cargo.toml for a build for size. The lines come after its [package].
package() {
  local name=$1
  shift
  mkdir -p src
  {
    printf '[workspace]\n[profile.release]\nopt-level = "z"\nlto = "fat"\ncodegen-units = 1\n'
    printf '[package]\nname = "%s"\nversion = "0.1.0"\nedition = "2021"\n' "$name"
    printf '%s\n' "$@"
  } >Cargo.toml
}

# repeats prints a module `work` with code that is worth sharing. `work::all(2)` is 24.
repeats() {
  cat "$PROJECT/test-data/scripts/repeats.rs"
}

# small_program makes the package `demo`, which builds quickly since it has no standard library.
# It exits with 0.
small_program() {
  package demo "$@"
  export CARGO_PROFILE_RELEASE_PANIC=abort
  {
    echo '#![no_std] #![no_main]'
    echo '#[link(name = "c")] extern "C" { fn abort() -> !; }'
    echo '#[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { unsafe { abort() } }'
    echo '#[no_mangle] extern "C" fn rust_eh_personality() {}'
    echo '#[no_mangle] extern "C" fn main(count: u32) -> i32 { work::all(count + 1) as i32 - 24 }'
    repeats
  } >src/main.rs
}

# bare_program [ITEM...] makes the package `demo` for any target, with not even a core library.
bare_program() {
  package demo
  export RUSTC_BOOTSTRAP=1 CARGO_PROFILE_RELEASE_PANIC=abort
  cat >src/main.rs <<'END'
#![feature(no_core, lang_items, rustc_attrs, decl_macro)]
#![no_core]
#![no_main]
#![allow(internal_features, unused)]
#[lang = "pointee_sized"] trait PointeeSized {}
#[lang = "meta_sized"] trait MetaSized: PointeeSized {}
#[lang = "sized"] trait Sized: MetaSized {}
#[lang = "copy"] trait Copy {}
#[lang = "drop_in_place"] unsafe fn drop_in_place<T: ?Sized>(_: *mut T) {}
#[rustc_builtin_macro] macro naked_asm() {}
impl Copy for i32 {}
#[no_mangle] static mut VALUE: i32 = 3;
#[no_mangle] extern "C" fn _start(value: i32) { unsafe { VALUE = value } }
END
  printf '%s\n' "$@" >>src/main.rs
}

# use_cross_toolchain switches to a Rust that has the library's sources, and its build for wasm.
use_cross_toolchain() {
  local tools=$PROJECT/target/rust-cross/bin
  [[ -x $tools/cargo ]] || fail "install it with \`micromamba create -p target/rust-cross -c conda-forge" \
    "rust=1.96.0 rust-src=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0\`"
  export PATH=$tools:$PATH
}

# build_both [OPTION...] builds plainly and with pareir. What the second prints is in `log`.
build_both() {
  cargo build --quiet --release "$@"
  pareir_build "$@"
}

pareir_build() {
  cargo pareir build "$@" 2>log || fail "cargo pareir build failed: $(<log)"
}

# was_optimized NAME looks in `log` for the artifact's line.
was_optimized() {
  grep --quiet --extended-regexp "^   Optimized $1 [(][0-9.]+ (B|KiB|MiB)[)]$" log ||
    fail "no line for $1: $(<log)"
}

# smaller MEASURE PLAIN OURS
smaller() {
  local before after
  before=$("$1" "$2")
  after=$("$1" "$3")
  ((0 < after && after < before)) || fail "$3 has $after bytes, and $before without pareir"
  echo "$before -> $after bytes"
}

file_size() {
  stat --format=%s "$1"
}

# outlined_count FILE prints how many functions pareir outlined.
outlined_count() {
  llvm-nm "$1" >symbols
  count ' outlined[.]' symbols
}

# elf_attributes FILE prints what it says about its processor and its ABI.
elf_attributes() {
  llvm-readelf --file-header "$1" | grep -E 'Class|OS/ABI|Machine|Flags'
  llvm-readelf --arch-specific "$1"
}
