# --no-cache neither writes a cache nor reads one, and leaves no scratch files.
compile_steps -Oz
mkdir -p watched/{home,tmp}
export HOME=$PWD/watched/home TMPDIR=$PWD/watched/tmp PAREIR_CACHE=$PWD/watched/cache
pareir link --no-cache clang -flto step?.o -o program
env -u PAREIR_CACHE pareir link --no-cache clang -flto step?.o -o program
same "files left" "" "$(find watched -mindepth 1 ! -path watched/home ! -path watched/tmp)"

fill_cache clang -flto step?.o
link_in_parts --no-cache clang -flto step?.o -o program
total=$(job_count generate total)
same "jobs run" "$total" "$(job_count generate run)"
