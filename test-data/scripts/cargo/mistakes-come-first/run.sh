# A mistake in pareir's options is reported with its place, before anything is built.
source "$PROJECT/test-data/scripts/rust.sh"
small_program
refuses() {
  local expected=$1 status=0
  shift
  "$@" 2>log || status=$?
  same "status of $*" 2 "$status"
  grep --quiet --fixed-strings -- "$expected" log || fail "no '$expected' in: $(<log)"
  [[ ! -e target ]] || fail "the build had begun"
}
refuses PAREIR_PASSES env PAREIR_PASSES=outlin cargo pareir build
refuses PAREIR_OPTIONS env PAREIR_OPTIONS=--skp=a cargo pareir build
refuses '[a' cargo pareir --skip '[a' build
refuses 'build|run|test|bench|install' cargo pareir doc
printf '[package.metadata.pareir]\nskp = "a"\n' >>Cargo.toml
refuses 'Cargo.toml: [package.metadata.pareir]' cargo pareir build
