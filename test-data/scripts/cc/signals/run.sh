# After a signal, pareir has ended by that signal. No scratch folder and no staged file stays, and no
# tool lives on to write the output.
# each signal: TERM INT HUP
mkdir temporary out tools
export TMPDIR=$PWD/temporary
# Without job control, a command in the background would ignore SIGINT.
set -o monitor

wait_for() {
  until compgen -G "$1" >/dev/null; do sleep 0.02; done
}

# interrupt PATTERN COMMAND... signals the command, and only it, once a file matches the pattern.
interrupt() {
  local pattern=$1 status=0
  shift
  rm -f stalled
  "$@" &
  wait_for "$pattern"
  kill -s "$signal" $!
  wait $! || status=$?
  same "status of $*" $((128 + $(kill -l "$signal"))) $status
  same "files left by $*" "" "$(find temporary out -mindepth 1)"
  if [[ -e stalled ]]; then
    ps -o stat= -p "$(<stalled)" >state || true
    forbid '^[^Z]' state "a tool outlived $*"
  fi
}

# A tool that stalls in a child of its own, unless it is only asked for its version.
cat >tools/stall <<END
#!/bin/bash
[[ \$* != *--version* ]] || exec ld.lld --version
sleep 200 &
echo \$! >"$PWD/stalling"
mv "$PWD/stalling" "$PWD/stalled"
wait
END
chmod +x tools/stall
need ps procps
write_flash_driver

interrupt stalled pareir cc clang -Oz flash.c --ld-path=tools/stall -o out/program
interrupt stalled pareir link clang -Oz -flto flash.c --ld-path=tools/stall -o out/program

# With -v, plain clang runs first. What it has finished must not pass for pareir's.
mkfifo stats
interrupt 'temporary/*/after-*.bc' pareir cc --stats stats clang -v -Oz -c flash.c -o out/flash.o 2>messages

# Opening the pipe for the statistics blocks while the module is staged.
echo 'define void @f() { ret void }' >in.ll
interrupt 'out/.pareir-*' pareir opt in.ll -o out/out.ll --stats stats

# A signal that the caller ignores stays ignored.
(trap '' "$signal" && exec pareir opt in.ll -o out/out.ll --stats stats) &
wait_for 'out/.pareir-*'
kill -s "$signal" $!
cat stats >stats.json
wait $!
