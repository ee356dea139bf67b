# An inline variable is initialized when lld would do it, whichever files are ThinLTO's, and even
# if it is exported.
# each first: -flto -flto=thin
# each second: -flto -flto=thin
# each exports: -Wl,--no-export-dynamic -rdynamic
clang++ -Oz "$first" -c first.cpp
clang++ -Oz "$second" -c second.cpp
link_both clang++ -flto "$exports" first.o second.o
same output "$(./plain)" "$(./ours)"
