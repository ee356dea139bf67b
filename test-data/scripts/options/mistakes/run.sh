# A mistake in the options stops the command before the compiler runs, and names its place.
# each command: cc link
printf '#!/bin/sh\ntouch ran\n' >compiler
chmod +x compiler
refuses() {
  local expected=$1 status=0
  shift
  "$@" ./compiler -c a.c 2>log || status=$?
  same "status of $*" 2 "$status"
  grep --quiet --fixed-strings -- "$expected" log || fail "no '$expected' in: $(<log)"
  [[ ! -e ran ]] || fail "the compiler ran"
}
refuses outlin pareir "$command" --passes outlin
refuses '[a' pareir "$command" --skip '[a'
refuses PAREIR_PASSES env PAREIR_PASSES=outlin pareir "$command"
refuses PAREIR_CACHE_MIB env PAREIR_CACHE_MIB=much pareir "$command"
for options in --skp=a "--skip 'a" --passes=outlin stray; do
  refuses PAREIR_OPTIONS env PAREIR_OPTIONS="$options" pareir "$command"
done
