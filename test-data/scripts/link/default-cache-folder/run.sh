# The cache is on by default, in the user's cache folder, where `pareir cache` counts and clears it.
# each variable: HOME XDG_CACHE_HOME
cached_bytes() {
  pareir cache stats | tr -d ' \n' | grep -oE '"bytes":[0-9]+' | cut -d: -f2
}
unset PAREIR_CACHE
export "$variable=$PWD/user"
case $variable in
HOME) folder=user/.cache/pareir ;;
XDG_CACHE_HOME) folder=user/pareir ;;
esac
compile_steps -Oz
fill_cache clang -flto step?.o
[[ -n $(find "$folder" -type f) ]] || fail "$folder is empty"
bytes=$(cached_bytes)
((bytes > 0)) || fail "the link's entries are not counted"

pareir cache clear
same "bytes after clearing" 0 "$(cached_bytes)"
link_in_parts clang -flto step?.o -o program
total=$(job_count generate total)
same "jobs run after clearing" "$total" "$(job_count generate run)"
