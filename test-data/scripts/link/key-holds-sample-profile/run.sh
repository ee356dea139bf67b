# A sample profile that the link reads is not answered from the cache once it changes.
write_profile() {
  printf '%s:900000:9000\n 2: 90000\n 3: 9000\nmain:1:1\n 0: 1\n' "$1" >samples.txt
}
echo $'main:1:1\n 0: 1' >samples.txt
compile_steps -O2 -gline-tables-only -fprofile-sample-use=samples.txt
command=(clang -O2 -flto -fprofile-sample-use=samples.txt -Wl,-z,keep-text-section-prefix -rdynamic step?.o)
write_profile step1
fill_cache "${command[@]}"
write_profile step3
sees_the_change "${command[@]}"
