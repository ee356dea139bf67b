# Arguments and file names can hold any bytes, also in a command that needs a response file.
latin_1=$(printf 'caf\351')
mkdir "$latin_1"
echo 'const char *text = TEXT;' >"$latin_1/text.h"
echo '#include <text.h>' >"$latin_1.c"
odd=(-g -frecord-command-line -w "-I$latin_1" "-DTEXT=\"\$\\\\ $latin_1\"" $'-DLINES=a\n "b' -c "$latin_1.c")
compiles_as_clang clang "${odd[@]}"
compiles_as_clang clang "${odd[@]}" -MD -o $'two\nlines.o'
compiles_as_clang clang "${odd[@]}" "-DLONG=$(printf 'x%.0s' {1..40000})"

# The driver's own warning quotes such an argument.
compiles_as_clang clang "${odd[@]/#-w/-Wall}" "-L$latin_1" '-Lerror: '
