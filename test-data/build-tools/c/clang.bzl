"""Runs a command of clang's or LLVM's, in which $SOURCES and $OUT stand for the files."""

def _step(ctx):
    ctx.actions.run_shell(
        command = "SOURCES=$*; OUT={}; {}".format(ctx.outputs.out.path, ctx.attr.command),
        arguments = [file.path for file in ctx.files.srcs],
        inputs = ctx.files.srcs + ctx.files.headers,
        outputs = [ctx.outputs.out],
        use_default_shell_env = True,
    )

step = rule(
    implementation = _step,
    attrs = {
        "command": attr.string(),
        "headers": attr.label_list(allow_files = True),
        "out": attr.output(),
        "srcs": attr.label_list(allow_files = True),
    },
)
