# A program that overflows its flash without pareir's passes still gets its report.
source "$PROJECT/test-data/scripts/firmware.sh"
cp "$PROJECT/test-data/scripts/shared-code.c" app.c
sed -i 's/int main(int count, char [*][*]arguments) {/int main(void) { int count = sink;/' app.c
PAREIR_OPTIONS='--report roomy.json' link_firmware cortex-m0 app.c
flash=$(json roomy.json 'it["regions"][0]["bytes"]["after"]')
cp() { command cp "$@" && sed -i "s/256K/$flash/" link.ld; }
PAREIR_OPTIONS='--passes=' must_fail link_firmware cortex-m0 app.c 2>error
PAREIR_OPTIONS='--report tight.json' link_firmware cortex-m0 app.c
same bytes "$(json roomy.json 'it["bytes"]')" "$(json tight.json 'it["bytes"]')"
same capacity "$flash" "$(json tight.json 'it["regions"][0]["capacity"]')"
