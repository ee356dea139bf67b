# SIGTERM to `cargo pareir` stops Cargo, rustc and the linker, and leaves no scratch folder. Ctrl-C
# under `cargo pareir run` is for the user's program to handle.
source "$PROJECT/test-data/scripts/rust.sh"
need ps procps
need script bsdutils
small_program
mkdir temporary
export TMPDIR=$PWD/temporary

wait_for() {
  until [[ -s $1 ]]; do sleep 0.02; done
}

printf '#!/bin/sh\necho $$ >%s/stalled\nexec sleep 200\n' "$PWD" >stall
chmod +x stall
RUSTFLAGS="-Clinker=$PWD/stall" cargo pareir build 2>log &
wait_for stalled
kill -s TERM $!
wait $! || status=$?
same status 143 "$status"
same "folders left" "" "$(find temporary target -name 'pareir-*')"
ps -o stat= -p "$(<stalled)" >state || true
forbid '^[^Z]' state "the linker outlived cargo pareir"

# This runner stands for a program that takes its time to shut down.
cat >runner <<'END'
#!/bin/bash
trap 'sleep 0.5; exit 7' INT
echo yes >running
while true; do sleep 0.02; done
END
chmod +x runner
mkdir .cargo
echo "target.'cfg(all())'.runner = './runner'" >.cargo/config.toml
press_ctrl_c() {
  wait_for running
  printf '\003'
}
press_ctrl_c | script --quiet --return --command 'exec cargo pareir run' terminal >log || status=$?
same "status after Ctrl-C" 7 "$status"
same "folders left" "" "$(find temporary target -name 'pareir-*')"
