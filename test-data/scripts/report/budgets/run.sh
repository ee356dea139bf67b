# A build over a budget fails and leaves no program, but its report. A diff says what has grown.
source "$PROJECT/test-data/scripts/firmware.sh"
cp "$PROJECT/test-data/scripts/shared-code.c" app.c
sed -i 's/int main(int count, char [*][*]arguments) {/int main(void) { int count = sink;/' app.c
PAREIR_OPTIONS='--report old.json --max-bytes 64K --max-stack 0x400' link_firmware cortex-m3 app.c
bytes=$(text_and_data firmware.elf) stack=$(json old.json 'it["stack"]["after"]["bytes"]')
PAREIR_OPTIONS="--max-bytes $bytes --max-stack $stack" link_firmware cortex-m3 app.c

PAREIR_OPTIONS="--max-stack $((stack - 1))" must_fail link_firmware cortex-m3 app.c 2>error
expect_line "firmware.elf: its stack can take $stack bytes, 1 over --max-stack=.*reset" error
[[ ! -e firmware.elf ]]

echo 'const char padding[500] = {1};' >padding.c
PAREIR_OPTIONS="--report new.json --max-bytes $bytes" must_fail link_firmware cortex-m3 app.c padding.c -Wl,-u,padding 2>error
expect_line "firmware.elf: it takes $((bytes + 500)) bytes, 500 over --max-bytes=$bytes" error
[[ ! -e firmware.elf ]]

pareir size --diff old.json new.json >diff
expect_line "^Size: [+]500 bytes, from $bytes to $((bytes + 500))[.]$" diff
expect_line '^ +[+]500 +0 +500  padding$' diff
expect_line '^ +[+]500 +0 +500  padding.c$' diff
must_fail pareir size --diff old.json app.c 2>error
expect_line 'app.c: it is no report' error
must_fail pareir cc --max-bytes 1 clang -c app.c 2>error
expect_line 'need `pareir link`' error
