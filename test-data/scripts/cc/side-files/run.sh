# `pareir cc` leaves the files that clang leaves beside an object, and says what its driver says.
echo '-MJ listed.json' >flags.rsp
for options in '-MJ entry.json' @flags.rsp -v -fstack-usage -fsave-optimization-record \
  -fsave-optimization-record=bitstream '--target=arm64-apple-macos -fsave-optimization-record=bitstream'; do
  compiles_as_clang clang -Oz -c inlines.c $options
done
CC_PRINT_OPTIONS=1 compiles_as_clang clang -Oz -c inlines.c

# One trace covers both halves.
pareir cc clang -Oz -c inlines.c -ftime-trace -ftime-trace-granularity=0
for step in ParseFunctionDefinition InlinerPass CodeGenPasses; do
  grep --quiet "\"$step\"" inlines.json || fail "the trace lacks $step"
done

# What clang leaves by itself does not include the object.
write_flash_driver
pareir cc clang -Oz -c flash.c -MJ entry.json -fstack-usage -fproc-stat-report=usage.csv
shares_code flash.o
grep --quiet outlined flash.su
same "lines of resource usage" 1 "$(count flash.o usage.csv)"
