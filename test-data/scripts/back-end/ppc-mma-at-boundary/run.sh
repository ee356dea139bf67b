# The output compiles. POWER10's accumulator type can be neither passed nor returned.
pareir opt input.ll -p 'outline<no-cost>' -o output.ll
llc -filetype=obj output.ll -o output.o
