# Debug information has the sections and the files of a plain build, and names source lines.
# each split: off packed unpacked
source "$PROJECT/test-data/scripts/rust.sh"
need gdb gdb
small_program
export CARGO_PROFILE_RELEASE_DEBUG=true CARGO_PROFILE_RELEASE_SPLIT_DEBUGINFO=$split
build_both
program=target/pareir/release/demo
grep --quiet --text '[.]debug_aranges' $program
case $split in
  packed) grep --quiet --text '[.]debug_info[.]dwo' $program.dwp ;;
  unpacked) [[ -n $(find target/pareir -name '*.dwo' -size +0) ]] ;;
esac
gdb --batch -ex 'break demo::work::erase' -ex run -ex backtrace $program >session 2>&1
grep --quiet 'erase (.*value=.*) at src/main.rs:' session || fail "$(<session)"
