# What the scripts that build for a Cortex-M share.

# link_firmware CPU ARGUMENT... links firmware.elf for the test board, with PAREIR_OPTIONS.
link_firmware() {
  local cpu=$1 flags library libraries=()
  shift
  need arm-none-eabi-gcc gcc-arm-none-eabi
  cp "$PROJECT"/test-data/build-tools/small/board/* .
  flags=("-mcpu=$cpu")
  [[ $cpu != cortex-m4 ]] || flags+=(-mfloat-abi=hard -mfpu=fpv4-sp-d16)
  for library in libc_nano.a libgcc.a; do
    libraries+=("$(arm-none-eabi-gcc "${flags[@]}" -print-file-name=$library)")
  done
  pareir link clang --target=arm-none-eabi "${flags[@]}" -Oz -flto -fuse-ld=lld -nostdlib -T link.ld \
    -Wl,--gc-sections startup.c "$@" "${libraries[@]}" -o firmware.elf
}
