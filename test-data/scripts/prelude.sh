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
