# The output compiles. Without SSE, the x87 computes with doubles, but x86-64 cannot return one.
pareir opt input.ll -p 'outline<no-cost>' -o output.ll
llc -filetype=obj output.ll -o output.o
