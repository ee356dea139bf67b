# Control-flow integrity, which needs LLVM to see the whole program, links and lets good calls pass.
link_both clang++ -Oz -flto -fsanitize=cfi -fvisibility=hidden -fno-sanitize-ignorelist main.cpp
./plain
./ours
