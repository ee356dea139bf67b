# The command line overrides PAREIR_OPTIONS, which overrides PAREIR_PASSES. Patterns add up.
write_flash_driver
compile() { pareir cc "$@" clang -Oz -c flash.c; }

PAREIR_PASSES='default<Oz>' PAREIR_OPTIONS=--passes= compile
shares_no_code flash.o
PAREIR_OPTIONS=--passes= compile --passes 'default<Oz>'
shares_code flash.o
compile --skip flash_erase
shares_code flash.o
PAREIR_OPTIONS='--skip flash_lock' compile --skip flash_erase
shares_no_code flash.o
