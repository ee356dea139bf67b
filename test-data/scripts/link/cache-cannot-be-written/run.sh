# A cache that cannot be written does not fail the link. Not even root can write below a file.
compile_steps -Oz
touch file
pareir link --no-cache clang -flto step?.o -o expected
pareir link --cache file/cache clang -flto step?.o -o by-option
PAREIR_CACHE=file/cache pareir link clang -flto step?.o -o by-variable
cmp expected by-option
cmp expected by-variable
