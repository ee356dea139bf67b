# Module assembly may use what the target's processor has, as a context switch uses the FPU.
# each target: thumbv7em-none-eabihf riscv32imac-unknown-none-elf
source "$PROJECT/test-data/scripts/rust.sh"
case $target in
  thumb*) instruction='vpush {{s16-s31}}' ;;
  riscv*) instruction='amoswap.w a0, a1, (a2)' ;;
esac
bare_program "#[unsafe(naked)] #[no_mangle] extern \"C\" fn switch() { naked_asm!(\"$instruction\") }"
RUSTFLAGS=-Clink-arg=--undefined=switch build_both --target "$target"
llvm-objdump --disassemble "target/pareir/$target/release/demo" >listing
grep --quiet "${instruction%% *}" listing
diff <(elf_attributes "target/$target/release/demo") <(elf_attributes "target/pareir/$target/release/demo")
[[ -z $(find "target/pareir/$target/release/deps" -name '*.ll') ]] || fail "text modules were left behind"
