# Read before each run.sh. Any command that fails ends the script and fails its case.
set -o errexit -o errtrace -o nounset -o pipefail
shopt -s inherit_errexit
trap 'echo "line $LINENO failed with status $?: $BASH_COMMAND" >&2' ERR

fail() {
  echo "$*" >&2
  exit 1
}

# need PROGRAM PACKAGE, for a program that is not one of LLVM's common tools.
need() {
  command -v "$1" >/dev/null || fail "$1 is missing; install it with \`apt-get install $2\`"
}

# count PATTERN FILE prints how many lines match.
count() {
  grep --count --extended-regexp "$1" "$2" || [[ $? == 1 ]]
}

# forbid PATTERN FILE MESSAGE fails if a line matches.
forbid() {
  local matches
  matches=$(count "$1" "$2")
  ((matches == 0)) || fail "$3: $(grep --max-count=1 --extended-regexp "$1" "$2")"
}

# The measures of an object. Each prints a number of bytes.
text_and_data() {
  llvm-size "$1" | awk 'NR == 2 { print $1 + $2 }'
}

code() {
  bytes_of_sections '^[.]text' "$1"
}

code_and_unwind_tables() {
  bytes_of_sections '^([.]|__)(text|eh_frame)' "$1"
}

bytes_of_sections() {
  llvm-size -A "$2" | awk -v names="$1" '$1 ~ names { bytes += $2 } END { print bytes + 0 }'
}

# no_larger MEASURE BEFORE AFTER compares two objects.
no_larger() {
  local before after
  before=$("$1" "$2")
  after=$("$1" "$3")
  ((before > 0 && after > 0)) || fail "$1 finds nothing to measure"
  ((after <= before)) || fail "$1 grew from $before to $after bytes"
  echo "$before -> $after bytes"
}

# does_not_grow MEASURE ARGUMENTS... compiles one file with clang, and again through pareir.
does_not_grow() {
  local measure=$1
  shift
  clang "$@" -c -o plain.o
  pareir cc clang "$@" -c -o small.o
  no_larger "$measure" plain.o small.o
}

# same WHAT EXPECTED ACTUAL
same() {
  [[ $2 == "$3" ]] || fail "$1: expected '$2', found '$3'"
}

# link_both COMMAND... links `plain` with the command, and `ours` with it through pareir.
link_both() {
  "$@" -fuse-ld=lld -o plain
  pareir link "$@" -o ours
}

# link_in_parts COMMAND... links in 8 partitions, and leaves what `job_count` reads.
link_in_parts() {
  pareir link --partitions 8 --stats stats.json "$@"
}

# job_count optimize|generate total|run prints a number from the last `link_in_parts`.
job_count() {
  tr -d ' \n' <stats.json | grep -oE "\"$1\":[{][^}]*" | grep -oE "\"$2\":[0-9]+" | cut -d: -f2
}

was_partitioned() {
  local total
  total=$(job_count generate total)
  ((total > 1)) || fail "the program was not split"
}

ran_no_jobs() {
  same "optimize jobs run" 0 "$(job_count optimize run)"
  same "generate jobs run" 0 "$(job_count generate run)"
}

# fill_cache COMMAND... links `program` until the cache answers, and keeps a copy as `before`.
fill_cache() {
  link_in_parts "$@" -o program
  mv program before
  link_in_parts "$@" -o program
  ran_no_jobs
  cmp before program
}

# sees_the_change COMMAND... follows `fill_cache` and a change that must alter the program.
sees_the_change() {
  pareir link --partitions 8 --no-cache "$@" -o program
  mv program cold
  ! cmp --silent before cold || fail "the change has no effect, even without the cache"
  link_in_parts "$@" -o program
  cmp cold program || fail "the cache gave a stale result"
}

# compile_steps FLAGS... makes step0.o to step5.o, a program that links with `-rdynamic` into
# several partitions. Each file exports a function that calls the next file's.
compile_steps() {
  local step next
  for step in 0 1 2 3 4; do
    next=step$((step + 1))
    cat >"step$step.c" <<END
unsigned $next(unsigned);
__attribute__((noinline)) unsigned step$step(unsigned n) {
  volatile unsigned table[64];
  for (unsigned i = 0; i < 64; i++) table[i] = i << (n + $step) % 8;
  return $next(table[n % 64] + $step) ^ n;
}
END
  done
  cat >step5.c <<END
int printf(const char *, ...);
unsigned step0(unsigned);
unsigned step5(unsigned n) { return n * 7; }
int main(int count, char **arguments) { printf("%u\n", step0(count)); }
END
  clang -flto "$@" -c step?.c
}

# exports FILE prints the dynamic symbols that it defines, with their kinds and versions.
exports() {
  llvm-nm --dynamic --defined-only "$1" | cut -d' ' -f2- | xargs
}

# section_of SYMBOL FILE
section_of() {
  llvm-nm --format=sysv "$2" | tr -d ' ' | awk -F'|' -v name="$1" '$1 == name { print $7 }'
}

# write_flash_driver makes flash.c, whose three functions repeat a sequence that is worth sharing.
# Its argument, if any, goes before each function.
write_flash_driver() {
  cat >flash.c <<END
typedef struct { volatile unsigned key, control, address, status, data; } registers;
#define START \\
  r->key = 0x45670123; r->key = 0xCDEF89AB; r->control |= 2; r->address = a; r->control |= 0x40; \\
  while (r->status & 1) {} \\
  r->status = 0x34; r->control &= ~2u; r->control |= 0x80; r->data = r->status ^ a; r->address = 0;
${1:-} unsigned flash_erase(registers *r, unsigned a) { r->data = 1; START return r->status; }
${1:-} unsigned flash_write(registers *r, unsigned a, unsigned v) { r->data = v; r->status = v; START return r->data + 1; }
${1:-} unsigned flash_lock(registers *r, unsigned a) { r->control = 5; START return r->control * 3; }
END
}

# shares_code FILE and shares_no_code FILE look for a function that pareir outlined.
shares_code() {
  llvm-nm "$1" >symbols
  grep --quiet ' outlined[.]' symbols || fail "$1 has no outlined function"
}

shares_no_code() {
  llvm-nm "$1" >symbols
  forbid ' outlined[.]' symbols "$1 has an outlined function"
}

# as_clang COMMAND... runs the command in two copies of the folder: as it is, and through
# `pareir cc` with no passes. Both must print, return and leave the same. The copies stay as
# ../plain and ../ours, and the command's standard input is the file `stdin`, if there is one.
as_clang() {
  run_in_copy plain "$@"
  run_in_copy ours pareir cc --passes= "$@"
  diff --recursive ../plain ../ours >&2 || fail "pareir cc differs from: $*"
}

# Both copies run under one name, since debug information and other files record it.
run_in_copy() {
  local name=$1 status=0
  shift
  rm -rf "../$name"
  cp --recursive . ../running
  (cd ../running && touch stdin && "$@" <stdin >stdout 2>stderr) || status=$?
  echo "$status" >../running/status
  mv ../running "../$name"
}

# compiles_as_clang COMMAND... is `as_clang` for a command that must succeed.
compiles_as_clang() {
  as_clang "$@"
  same "status of $*" 0 "$(<../plain/status)"
}

# use_own_residents gives the script resident processes of its own, which end with it.
use_own_residents() {
  XDG_RUNTIME_DIR=$(mktemp -d)
  export XDG_RUNTIME_DIR
  trap 'pareir cache stop; rm -r "$XDG_RUNTIME_DIR"' EXIT
}

resident_count() {
  find "$XDG_RUNTIME_DIR" -type s | wc -l
}

# json FILE EXPRESSION prints a Python expression of `it`, the file's content.
json() {
  python3 -c 'import json, sys; it = json.load(open(sys.argv[1])); print(eval(sys.argv[2]))' "$1" "$2"
}

# expect_line PATTERN FILE fails, and shows the file, unless a line matches.
expect_line() {
  grep --quiet --extended-regexp "$1" "$2" || fail "no line matches '$1' in: $(<"$2")"
}

# debug PROGRAM COMMAND... leaves what gdb prints in `session`.
debug() {
  local program=$1 command arguments=()
  need gdb gdb
  shift
  for command; do arguments+=(-ex "$command"); done
  gdb --quiet --batch --nx "${arguments[@]}" "$program" >session 2>&1 || true
}

must_fail() {
  if "$@"; then fail "this did not fail: $*"; fi
}
