# A file that assembly reads during the link is not answered from the cache once it changes.
# each place: module function
# each directive: incbin include
write_message() {
  printf %s "$1" >message.incbin
  echo '.incbin "message.incbin"' >message.include
}
write_message first
clang -O2 -flto -D"$place" -DDIRECTIVE="\".$directive \\\"message.$directive\\\"\"" -c main.c
link_in_parts clang -O2 -flto main.o -o before
same output first "$(./before)"
write_message other
sees_the_change clang -O2 -flto main.o
same output other "$(./program)"
