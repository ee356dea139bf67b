# A path that ends in a slash gets a file for each source, even for sources of one name.
write_flash_driver
mkdir a b
cp flash.c a/util.c
echo 'int nothing;' >b/util.c
export PAREIR_OPTIONS='--remarks reports/ --stats reports/'
for folder in a b; do pareir cc clang -Oz -c $folder/util.c -o $folder.o; done
test -s reports/a/util.c.remarks.yaml
test -e reports/b/util.c.remarks.yaml -a ! -s reports/b/util.c.remarks.yaml
test -s reports/b/util.c.stats.json
