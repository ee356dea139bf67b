"""Rules that optimize LLVM IR with pareir: one module, or a whole program."""

def _optimize(ctx, source, output):
    arguments = ctx.actions.args()
    arguments.add_all(["opt", source, "-o", output, "-p", ctx.attr.passes])
    arguments.add_all(ctx.attr.skip, format_each = "--skip=%s")

    # A worker gets the lines of this file as its request.
    arguments.use_param_file("@%s", use_always = True)
    arguments.set_param_file_format("multiline")

    # The action sees no environment and no cache folder, so its inputs alone decide its output.
    ctx.actions.run(
        executable = ctx.executable.pareir,
        arguments = [arguments],
        inputs = [source],
        outputs = [output],
        mnemonic = "Pareir",
        progress_message = "Optimizing %{input}",
        execution_requirements = {
            "requires-worker-protocol": "json",
            "supports-worker-cancellation": "1",
            "supports-workers": "1",
        },
    )

_OPTIMIZER_ATTRIBUTES = {
    "passes": attr.string(doc = "The pipeline.", default = "default<Oz>"),
    "skip": attr.string_list(doc = "Patterns for the functions to leave as they are."),
    "pareir": attr.label(
        doc = "The pareir binary.",
        allow_single_file = True,
        cfg = "exec",
        executable = True,
        mandatory = True,
    ),
}

def _pareir_opt(ctx):
    _optimize(ctx, ctx.file.src, ctx.outputs.out)

pareir_opt = rule(
    implementation = _pareir_opt,
    doc = "Runs a pipeline of passes on a module.",
    attrs = dict(
        _OPTIMIZER_ATTRIBUTES,
        src = attr.label(doc = "Text or bitcode.", allow_single_file = True, mandatory = True),
        out = attr.output(doc = "Bitcode if its name ends in .bc, else text.", mandatory = True),
    ),
)

def _declare(ctx, name):
    return ctx.actions.declare_file("{}.pareir/{}".format(ctx.label.name, name))

def _merge(ctx, output):
    arguments = ctx.actions.args()
    arguments.add_all(ctx.files.srcs)
    arguments.add_all(ctx.attr.exports, format_each = "--export=%s")
    arguments.add("-o", output)
    arguments.use_param_file("@%s")
    arguments.set_param_file_format("multiline")
    ctx.actions.run(
        executable = ctx.executable.pareir,
        arguments = ["merge", arguments],
        inputs = ctx.files.srcs,
        outputs = [output],
        mnemonic = "PareirMerge",
        progress_message = "Merging %{label}",
    )

def _split(ctx, program, partitions):
    arguments = ctx.actions.args()
    arguments.add_all(["split", program, "--partitions", len(partitions)])
    arguments.add("-o", partitions[0].dirname)
    ctx.actions.run(
        executable = ctx.executable.pareir,
        arguments = [arguments],
        inputs = [program],
        outputs = partitions,
        mnemonic = "PareirSplit",
        progress_message = "Splitting %{label}",
    )

def _compile(ctx, partition, output):
    arguments = ctx.actions.args()
    arguments.add_all(ctx.attr.copts)

    # LLVM's own passes would inline again what pareir has outlined.
    arguments.add_all(["-Xclang", "-disable-llvm-passes", "-c", partition, "-o", output])
    ctx.actions.run(
        executable = ctx.executable.clang,
        arguments = [arguments],
        inputs = [partition],
        outputs = [output],
        mnemonic = "PareirCompile",
        progress_message = "Compiling partition %{input}",
    )

def _pareir_objects(ctx):
    if ctx.attr.partitions < 1:
        fail("there must be at least one partition")
    indices = range(ctx.attr.partitions)
    merged = _declare(ctx, "merged.bc")
    optimized = _declare(ctx, "optimized.bc")
    partitions = [_declare(ctx, "{}.bc".format(index)) for index in indices]
    objects = [_declare(ctx, "{}.o".format(index)) for index in indices]

    _merge(ctx, merged)
    _optimize(ctx, merged, optimized)
    _split(ctx, optimized, partitions)
    for partition, output in zip(partitions, objects):
        _compile(ctx, partition, output)
    return [DefaultInfo(files = depset(objects))]

pareir_objects = rule(
    implementation = _pareir_objects,
    doc = "Merges, optimizes and splits modules, and compiles each partition in an action of its own.",
    attrs = dict(
        _OPTIMIZER_ATTRIBUTES,
        srcs = attr.label_list(doc = "Text or bitcode.", allow_files = True, mandatory = True),
        exports = attr.string_list(doc = "Patterns for the symbols to keep global. Default: all."),
        partitions = attr.int(doc = "How many objects to make.", default = 32),
        copts = attr.string_list(doc = "Options for compiling a partition.", default = ["-Oz"]),
        clang = attr.label(
            doc = "The clang that compiles the partitions.",
            allow_single_file = True,
            cfg = "exec",
            executable = True,
            mandatory = True,
        ),
    ),
)
