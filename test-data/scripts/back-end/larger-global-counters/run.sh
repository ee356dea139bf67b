# The object does not grow. A load, an add and a store on a global are one incq of 7 bytes, and a
# call that does the same takes 12.
does_not_grow text_and_data -Oz counters.c
