# C code that a dependency bundles is linked, and can call back into Rust. So can assembly.
source "$PROJECT/test-data/scripts/rust.sh"
small_program '[dependencies]' 'sys = { path = "sys" }'
mkdir -p sys/src
printf '[package]\nname = "sys"\nversion = "0.1.0"\nedition = "2021"\n' >sys/Cargo.toml
echo 'unsigned from_rust(void); unsigned from_c(void) { return from_rust() + 1; }' >part.c
cc -fPIC -c part.c
llvm-ar rc libpart.a part.o
echo "fn main() { println!(\"cargo:rustc-link-search=$PWD\ncargo:rustc-link-lib=static=part\") }" >sys/build.rs
cat >sys/src/lib.rs <<'END'
#![no_std]
extern "C" { pub fn from_c() -> u32; }
extern "C" fn only_for_assembly() -> u32 { 1 }
core::arch::global_asm!(".globl from_rust", "from_rust: jmp {}", sym only_for_assembly);
END
sed -i 's/count + 1/count * unsafe { sys::from_c() }/' src/main.rs
pareir_build
target/pareir/release/demo
