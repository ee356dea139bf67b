"""A rule that optimizes one module of LLVM IR with pareir."""

def _pareir_opt(ctx):
    arguments = ctx.actions.args()
    arguments.add_all(["opt", ctx.file.src, "-o", ctx.outputs.out, "-p", ctx.attr.passes])
    arguments.add_all(ctx.attr.skip, format_each = "--skip=%s")

    # A worker gets the lines of this file as its request.
    arguments.use_param_file("@%s", use_always = True)
    arguments.set_param_file_format("multiline")

    # The action sees no environment and no cache folder, so its inputs alone decide its output.
    ctx.actions.run(
        executable = ctx.executable.pareir,
        arguments = [arguments],
        inputs = [ctx.file.src],
        outputs = [ctx.outputs.out],
        mnemonic = "Pareir",
        progress_message = "Optimizing %{input}",
        execution_requirements = {
            "requires-worker-protocol": "json",
            "supports-worker-cancellation": "1",
            "supports-workers": "1",
        },
    )

pareir_opt = rule(
    implementation = _pareir_opt,
    doc = "Runs a pipeline of passes on a module.",
    attrs = {
        "src": attr.label(doc = "Text or bitcode.", allow_single_file = True, mandatory = True),
        "out": attr.output(doc = "Bitcode if its name ends in .bc, else text.", mandatory = True),
        "passes": attr.string(doc = "The pipeline.", default = "default<Oz>"),
        "skip": attr.string_list(doc = "Patterns for the functions to leave as they are."),
        "pareir": attr.label(
            doc = "The pareir binary.",
            allow_single_file = True,
            cfg = "exec",
            executable = True,
            mandatory = True,
        ),
    },
)
