# What the scripts about debugging share.

# build_shared cc|link FLAG... makes `app` from shared-code.c.
build_shared() {
  local mode=$1
  shift
  cp "$PROJECT/test-data/scripts/shared-code.c" app.c
  [[ $mode == cc ]] || set -- -flto "$@"
  pareir "$mode" clang -Oz -fuse-ld=lld "$@" app.c -o app
  shares_code app
}
