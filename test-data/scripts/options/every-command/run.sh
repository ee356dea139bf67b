# Each option means the same to each command, before the compiler or in PAREIR_OPTIONS.
# each command: opt cc link
# each place: arguments variable
write_flash_driver
clang -Oz -fPIC -flto -c flash.c -o flash.bc
build() {
  local options=("$@")
  if [[ $place == variable ]]; then
    local -x PAREIR_OPTIONS=${options[*]@Q}
    options=()
  fi
  case $command in
    opt) pareir opt "${options[@]}" flash.bc -Oz --bitcode -o result ;;
    cc) pareir cc "${options[@]}" clang -Oz -c flash.c -o result ;;
    link) pareir link "${options[@]}" clang -Oz -flto -shared flash.bc -o result ;;
  esac
}

build --remarks remarks.yaml --stats stats.json --keep-modules kept -j 1 --cache folder --verify-each
shares_code result
grep --quiet 'Pass: *outline' remarks.yaml
grep --quiet '"outline"' stats.json
shares_no_code kept/*.before.bc
shares_code kept/*.after.bc

# The cache of the run before must not answer for other options.
build --skip 'flash_*' --cache folder
shares_no_code result

build --bisect-limit 0 --cache folder 2>rewrites
shares_no_code result
build --bisect-limit 1000 2>rewrites
last=$(grep --max-count=1 'done: outline' rewrites | cut -d' ' -f2)
build --bisect-limit $((last - 1)) 2>rewrites
shares_no_code result
build --bisect-limit "$last" 2>rewrites
shares_code result
