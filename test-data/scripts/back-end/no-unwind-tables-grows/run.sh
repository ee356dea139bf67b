# `--no-unwind-tables` does not make the object larger. With debug information and one function that
# may unwind, LLVM keeps every entry of .eh_frame.
pareir opt input.ll -Oz | llc -filetype=obj -o with.o
pareir opt input.ll -Oz --no-unwind-tables | llc -filetype=obj -o without.o
no_larger code_and_unwind_tables with.o without.o
