//! The examples under `--help`, and the list of passes.

use std::fmt::Write;

use pareir::Pipeline;

pub(crate) const FIRST_STEPS: &str = "Examples:
  clang -Oz -c -emit-llvm main.c -o main.bc  Make a module
  pareir size main.bc                        See what there is to save, and where
  pareir opt main.bc -Oz -o small.bc         Make it smaller
  make CC='pareir cc clang'                  Or do that within a build";

const FOR_OPT: &str = "Examples:
  pareir opt in.bc -Oz -o out.bc            Make a program smaller
  pareir opt in.bc -Oz --measure -o out.bc  The same, checked in real bytes
  pareir opt in.ll -p sroa,loop-idiom       Run two passes and print the result
  pareir opt in.ll -p 'outline<no-cost>'    Turn an option off";

pub(crate) const FOR_SIZE: &str = "Examples:
  pareir size main.bc --top 30
  pareir size main.bc --html size.html  Compile with -g to see source lines
  pareir size --diff old.json new.json  Compare what two links wrote for --report";

pub(crate) const FOR_EXPLAIN: &str = "Examples:
  pareir explain app 0x1a2c                All that the instruction stands for
  pareir explain app 0x1a2c 0x1b07         The one copy that this caller runs
  pareir explain app parse.c:120           Where that line's code went
  pareir explain app --map app.map < log   Add the source to each frame of a backtrace";

pub(crate) const FOR_SHOW: &str = "Examples:
  pareir show loops in.ll --function main
  pareir show cfg in.ll --format dot | dot -Tsvg -o cfg.svg";

pub(crate) const FOR_EXTRACT: &str = "Example:
  pareir extract in.ll --region 'main:if.then;if.end' -o out.ll";

pub(crate) const FOR_COMPLETIONS: &str = "Examples:
  source <(pareir completions bash)
  pareir completions fish > ~/.config/fish/completions/pareir.fish";

pub(crate) const FOR_LINK: &str = "Examples:
  pareir link clang -Oz -flto *.o -o app            As small as pareir can make it
  pareir link --passes= clang -O2 -flto *.o -o app  Full LTO, with fast relinks
  pareir link --report size.html clang ...          See what takes the bytes and the stack

Options go before the compiler, or in PAREIR_OPTIONS. The passes are -Oz by default.
The cache is in the user's cache folder unless one is named.";

pub(crate) const FOR_CC: &str = "Examples:
  pareir cc clang -Oz -c main.c
  pareir cc --skip 'flash_*' --remarks remarks/ clang -Oz -c main.c

Options go before the compiler, or in PAREIR_OPTIONS. The passes are -Oz by default.";

pub(crate) const FOR_CARGO: &str = "Examples:
  cargo pareir build                          The release profile, in target/pareir/
  cargo pareir test
  cargo pareir size                           Build, and print what takes the bytes
  cargo pareir --skip 'app::flash::*' build --target thumbv7m-none-eabi

Options go before the command, in PAREIR_OPTIONS, or under [package.metadata.pareir].
The passes are -Oz by default.";

pub(crate) fn for_opt() -> String {
    format!("{FOR_OPT}\n\n{}", passes())
}

pub(crate) fn passes() -> String {
    let mut text = String::from("Passes, and the options that `no-` turns off:");
    for pass in Pipeline::known_passes() {
        _ = write!(text, "\n  {:<24}{}", pass.name(), pass.description());
        for (option, description) in pass.options() {
            _ = write!(text, "\n    {option:<22}{description}");
        }
    }
    text
}
