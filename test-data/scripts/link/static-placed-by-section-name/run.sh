# A static that a script places by its section's name lands there, and stays local, though other
# partitions use it.
compile_steps -Oz
clang -Oz -flto -ffunction-sections -fdata-sections -c flash.c
link_in_parts clang -flto -rdynamic -T ram.ld step?.o flash.o -o program
was_partitioned
same "section of erase" .ram "$(section_of erase program)"
same "section of status" .backup "$(section_of status program)"
llvm-nm program >symbols
same "local symbols" 2 "$(count ' (t erase|d status)$' symbols)"
