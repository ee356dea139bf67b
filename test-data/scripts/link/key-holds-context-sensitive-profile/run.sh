# A context-sensitive profile that the link reads is not answered from the cache once it changes.
clang -O2 -fuse-ld=lld -fprofile-generate main.c -o counting
LLVM_PROFILE_FILE=first.profraw ./counting
llvm-profdata merge first.profraw -o first.profdata
clang -O2 -flto -fuse-ld=lld -rdynamic -fprofile-use=first.profdata -fcs-profile-generate main.c -o counting

write_profile() {
  LLVM_PROFILE_FILE=second.profraw ./counting "$@"
  llvm-profdata merge first.profdata second.profraw -o both.profdata
  rm second.profraw
}
write_profile
clang -O2 -flto -fprofile-use=both.profdata -c main.c
command=(clang -O2 -flto -rdynamic -fprofile-use=both.profdata main.o)
fill_cache "${command[@]}"
write_profile left
sees_the_change "${command[@]}"
