program=("$@")

# Runs the program, which must end with the given status.
expect() {
  local wanted=$1 status=0
  shift
  echo "== $*"
  "${program[@]}" "$@" 2>&1 || status=$?
  ((status == wanted))
}

# Each pattern steers the regex crate to another engine or prefilter.
patterns=(
  'k' '[kq]' '[kqz]' 'linker' 'loop|load|store' '[aeiou]|x' '^\d{4}-\d\d-\d\d$' '\w+ing\b' '[a-z]+ing'
  '(?<user>[\w.]+)@(?<host>[\w.]+)' '^(\d+)-(\d+)-(\d+)' '\s[a-z]+ value \d+' 'full$' '(?m)^line.*$' '(?Rm)a$'
  '\p{Greek}+' '\p{Han}|\p{Emoji_Presentation}' '[\pL&&[^a-z]--\p{Lu}]+' '[[:upper:]~~[A-F]][[:^space:]]{2,5}?'
  '(?x) (\d+) \. (\d+)  # a version' '\x41\u{64}a?|\t' '(?-u:\b\w{9}\b)' '\b{start}\w\B.\b{end}' '(?s-u:[a-c]).(?U:.+)e'
  '[01]*1[01]{12}0' '(a|ab)(c|bcd)?(d*)' '\p{Age=6.0}\p{gcb=Extend}?\p{wb=ALetter}\p{sb=Lower}\P{scx=Latn}' '' '(\w+\s+){20}(\w+)'
  "$(echo {a..z}{a,e,i,o,u}r | tr ' ' '|')" "$(echo {a..z}{a..z}ng | tr ' ' '|')" "$(echo {a..l}{o,i,e}{ok,nk}s | tr ' ' '|')\b"
  'lo|st|wa|ru' 'lin|sto|wal|run' "$(echo {a..m}{a,e,o} | tr ' ' '|')" "$(echo {a..m}{a,e,o}r | tr ' ' '|')"
  "$(echo {a..z}{a..z}r | tr ' ' '|')" "$(echo w{a..z}{k..p}k | tr ' ' '|')" "$(echo {q,z}{a..z}{a..c}x | tr ' ' '|')"
  'the optimizer walks each block, hoists the invariant address' '(\w)\w*(@example)\.com' '[a-z]{3,}(ing)' '(\d+)s$'
  '(?i-u)[a-f&&[b-x]][g-z--m]\b' '(?Rm)(^\w)|(\b{start-half}.\b{end-half}$)' '\p{Script=Greek}(?-u:\B)'
  '[\p{Han}\p{Greek}\p{Nd}\p{Sm}zyx\p{Lu}]{2}' '[zxvtrpnljhfdb97531ZXVTRPNLJHFDBywusqomkigeca86420]{12}'
)
arguments=()
for pattern in "${patterns[@]}"; do
  arguments+=(-e "$pattern")
done

expect 0 search "${arguments[@]}" input.json
expect 0 search --groups "${arguments[@]}" input.json
expect 0 search -ig --dfa-bytes=0 "${arguments[@]:0:40}" input.json
expect 0 s --count "${arguments[@]:0:40}" <input.json
expect 0 search -e '(?<user>\w+)@(\w+)' -e loop --replace '$2 of ${user}$$' -- input.json
expect 0 search -e loop -r knot input.json
for style in compact pretty debug; do
  expect 0 print --style "$style" input.json
done

# What these two write to standard error has thread ids and addresses, which differ between runs.
RUST_BACKTRACE=1 "${program[@]}" search -e linker --expect 99 input.json 2>/dev/null |
  grep -A1 'panicking: true'
"${program[@]}" search --explain "${arguments[@]}" <<<'"text"' 2>/dev/null

for pattern in '(open' '[open' '[z-a]' 'a{3,1}' '\p{Nothing}' '(?<n>a)(?<n>b)' '(?=ahead)' $'(?x)a\n*\n\\q' '\w{900}{900}'; do
  expect 1 search -e "$pattern" input.json
done
for document in '{"a": }' '[1, 2' '"\ud800"' '1e999' 'nul' '{"a": 1,}'; do
  expect 1 print <<<"$document"
done
expect 1 print missing.json

expect 0 --help
expect 0 --version
expect 0 help search
expect 0 print -h
expect 2
expect 2 serch
expect 2 search
expect 2 search --regex x
expect 2 search -e
expect 2 search -e x --count --groups
expect 2 search -e x --expect many
expect 2 search -e x --dfa-bytes 4000000000
expect 2 search -e x --count=3
expect 2 print --style prety
expect 2 print one two
expect 2 print --style $'\xff'
expect 2 help nothing
