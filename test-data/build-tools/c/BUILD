load("//:clang.bzl", "step")
load("//:pareir.bzl", "pareir_objects", "pareir_opt")

SOURCES = ["driver.c"] + glob(["zlib/*.c"])

[
    step(
        name = "compile_" + source,
        srcs = [source],
        out = source + ".bc",
        command = "clang -Oz -DZ_HAVE_UNISTD_H -Izlib -c -emit-llvm $SOURCES -o $OUT",
        headers = glob(["**/*.h"]),
    )
    for source in SOURCES
]

step(
    name = "merge",
    srcs = [source + ".bc" for source in SOURCES],
    out = "program.bc",
    command = "llvm-link $SOURCES -o $OUT",
)

pareir_opt(
    name = "shrink",
    src = "program.bc",
    out = "small.bc",
    pareir = "tools/pareir",
)

[
    step(
        name = "link_" + name,
        srcs = [module],
        out = name,
        command = "clang -Oz -Xclang -disable-llvm-passes $SOURCES -o $OUT",
    )
    for name, module in [
        ("program", "small.bc"),
        ("plain", "program.bc"),
    ]
]

pareir_objects(
    name = "objects",
    srcs = [source + ".bc" for source in SOURCES],
    clang = "tools/clang",
    exports = ["main"],
    pareir = "tools/pareir",
)

step(
    name = "link_objects",
    srcs = [":objects"],
    out = "split_program",
    command = "clang $SOURCES -o $OUT",
)
