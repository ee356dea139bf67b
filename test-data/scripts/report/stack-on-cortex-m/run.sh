# With no pointers and no recursion, the bound is complete, and within a quarter above what the
# firmware uses under qemu. Its deepest path has shared code, library code and an exception.
# each cpu: cortex-m0 cortex-m3 cortex-m4
source "$PROJECT/test-data/scripts/firmware.sh"
need qemu-system-arm qemu-system-arm
export PAREIR_OPTIONS='--report report.json'
link_firmware "$cpu" filter.c "$PROJECT/test-data/scripts/high-water-mark.c" -Wl,--wrap=main
machine=mps2-an385
[[ $cpu != cortex-m4 ]] || machine=mps2-an386
used=$(($(qemu-system-arm -display none -semihosting -machine $machine -kernel firmware.elf 2>&1 | sed -n 's/^stack: //p')))

bound=$(json report.json 'it["stack"]["after"]["bytes"]')
same gaps "[]" "$(json report.json 'it["stack"]["after"]["gaps"]')"
((used <= bound && bound * 4 <= used * 5)) || fail "the bound is $bound bytes, and $used are used"
same handlers "['fault', 'on_supervisor_call']" \
  "$(json report.json 'sorted(entry["function"] for entry in it["stack"]["after"]["entries"] if entry["kind"] == "handler")')"
same regions "[('FLASH', 262144), ('RAM', 65536)]" "$(json report.json '[(row["name"], row["capacity"]) for row in it["regions"]]')"
(($(json report.json 'it["regions"][0]["bytes"]["after"]') >= $(text_and_data firmware.elf)))
echo "bound $bound, used $used bytes"
