# LLVM's options for size reach no job with hot code or code for speed, and yield to the user's.
cp "$PROJECT"/test-data/scripts/stack-machine.c .
printf '#!/bin/sh\necho "$*" >>%s/calls\nexec ld.lld "$@"\n' "$PWD" >spy
chmod +x spy
jobs_with_options() {
  : >calls
  pareir link --no-cache --partitions 1 clang -flto --ld-path="$PWD/spy" stack-machine.c "$@"
  count 'mllvm=-apply-ext-tsp-for-size' calls
}
same "jobs at -Oz" 1 "$(jobs_with_options -Oz)"
same "jobs at -O2" 0 "$(jobs_with_options -O2)"
same "jobs with hot code" 0 "$(jobs_with_options -Oz '-DHOT=__attribute__((hot))')"
same "jobs with the user's option" 0 "$(jobs_with_options -Oz -Wl,-mllvm,-apply-ext-tsp-for-size=false)"
