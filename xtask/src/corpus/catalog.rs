//! What the corpus holds.

use super::Target;
use crate::llvm::Llvm;

/// One file of the corpus.
#[derive(Clone, Copy)]
pub(crate) struct Module {
    pub(crate) program: &'static Program,
    pub(crate) variant: Variant,
    /// The version whose dialect the module is in.
    pub(crate) llvm: Llvm,
    pub(crate) target: Target,
}

impl Module {
    /// The name without the variant, such as `lua-clang14`.
    pub(crate) fn stem(&self) -> String {
        let compiler = match self.llvm {
            Llvm::CURRENT => String::new(),
            Llvm(version) => format!("-clang{version}"),
        };
        let target = match self.target {
            Target::X86_64 => String::new(),
            target => format!("-{}", target.name()),
        };
        format!("{}{compiler}{target}", self.program.name)
    }

    /// The file name without `.ll`, such as `lua-clang14.fe`.
    pub(crate) fn name(&self) -> String {
        format!("{}.{}", self.stem(), self.variant.name())
    }
}

/// Every module, the small programs first.
pub(crate) fn modules() -> Vec<Module> {
    use Variant::{Fe, FeG, O2, O2G, Oz};
    let mut modules = Vec::new();
    let mut add = |program, llvm, target, variants: &[Variant]| {
        modules.extend(variants.iter().map(|&variant| Module { program, variant, llvm, target }));
    };
    for program in [&ZLIB, &LUA, &SQLITE, &ZSTD, &LUAU, &RUST] {
        add(program, Llvm::CURRENT, Target::X86_64, &[Fe, Oz, O2, O2G]);
    }
    for version in [14, 16, 19] {
        add(&LUA, Llvm(version), Target::X86_64, &[Fe, O2G]);
    }
    for program in [&ZLIB, &LUA, &SQLITE, &ZSTD, &LUAU] {
        add(program, Llvm::NEWEST, Target::X86_64, &[Oz, O2G]);
    }
    add(&LUA, Llvm::NEWEST, Target::X86_64, &[Fe]);
    add(&SQLITE, Llvm::CURRENT, Target::X86_64, &[FeG]);
    add(&SQLITE_EDITED, Llvm::CURRENT, Target::X86_64, &[FeG, Oz]);
    // Lua needs `longjmp`, which WASI lacks.
    for program in [&ZLIB, &SQLITE, &ZSTD] {
        add(program, Llvm::CURRENT, Target::Wasm32, &[Oz]);
    }
    for target in [Target::Aarch64, Target::Riscv64, Target::CortexM] {
        for program in [&ZLIB, &LUA, &SQLITE, &ZSTD] {
            add(program, Llvm::CURRENT, target, &[Oz]);
        }
    }
    modules
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Variant {
    /// What the frontend hands to the `-O2` pipeline
    Fe,
    /// `fe` with debug information, and `__LINE__` pinned so that moving code does not change it
    FeG,
    #[value(name = "Oz")]
    Oz,
    #[value(name = "O2")]
    O2,
    #[value(name = "O2-g")]
    O2G,
}

impl Variant {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Variant::Fe => "fe",
            Variant::FeG => "fe-g",
            Variant::Oz => "Oz",
            Variant::O2 => "O2",
            Variant::O2G => "O2-g",
        }
    }
}

pub(crate) struct Program {
    pub(crate) name: &'static str,
    pub(crate) source: Source,
}

impl Program {
    /// Whether it is only the next version of another program.
    pub(crate) fn is_edited(&self) -> bool {
        matches!(self.source, Source::Clang(Library { edit: Some(_), .. }))
    }
}

pub(crate) enum Source {
    Clang(Library),
    /// The Cargo package in the program's workload directory.
    Rustc,
}

/// C or C++ sources in one of the crates that test-data/workloads/sources pins.
#[derive(Debug)]
pub(crate) struct Library {
    /// Starts with the crate's name. The other paths are relative to it.
    pub(crate) root: &'static str,
    pub(crate) language: Language,
    /// Files, and directories whose source files are all compiled.
    pub(crate) sources: &'static [&'static str],
    pub(crate) flags: &'static [&'static str],
    pub(crate) edit: Option<Edit>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Language {
    C,
    Cxx,
}

impl Language {
    pub(crate) fn compiler(self) -> &'static str {
        match self {
            Language::C => "clang",
            Language::Cxx => "clang++",
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Language::C => "c",
            Language::Cxx => "cpp",
        }
    }
}

/// A line added to a source file before it is compiled.
#[derive(Debug)]
pub(crate) struct Edit {
    pub(crate) file: &'static str,
    /// A whole line that occurs once in the file.
    pub(crate) after: &'static str,
    pub(crate) insert: &'static str,
}

static ZLIB: Program = Program {
    name: "zlib",
    source: Source::Clang(Library {
        root: "libz-sys/src/zlib",
        language: Language::C,
        sources: &["."],
        flags: &["-DZ_HAVE_UNISTD_H"],
        edit: None,
    }),
};

static LUA: Program = Program {
    name: "lua",
    source: Source::Clang(Library {
        root: "lua-src/lua-5.4.9",
        language: Language::C,
        sources: &["."],
        flags: &[],
        edit: None,
    }),
};

const SQLITE_AMALGAMATION: Library = Library {
    root: "libsqlite3-sys/sqlite3",
    language: Language::C,
    sources: &["sqlite3.c"],
    flags: &[],
    edit: None,
};

static SQLITE: Program = Program { name: "sqlite", source: Source::Clang(SQLITE_AMALGAMATION) };

/// Changes `sqlite3_status64`. It is one of the first functions in the file, so nearly all line
/// numbers, string constants and metadata nodes are renumbered.
static SQLITE_EDITED: Program = Program {
    name: "sqlite-edited",
    source: Source::Clang(Library {
        edit: Some(Edit {
            file: "sqlite3.c",
            after: "  *pHighwater = wsdStat.mxValue[op];",
            insert: r#"  sqlite3_log(SQLITE_NOTICE, "status counter %d was read", op);"#,
        }),
        ..SQLITE_AMALGAMATION
    }),
};

static ZSTD: Program = Program {
    name: "zstd",
    source: Source::Clang(Library {
        root: "zstd-sys/zstd/lib",
        language: Language::C,
        sources: &["common", "compress", "decompress"],
        flags: &["-DZSTD_DISABLE_ASM"],
        edit: None,
    }),
};

static LUAU: Program = Program {
    name: "luau",
    source: Source::Clang(Library {
        root: "luau0-src/luau",
        language: Language::Cxx,
        sources: &["Common/src", "Ast/src", "Bytecode/src", "Compiler/src", "VM/src"],
        flags: &[
            "-std=c++17",
            "-ICommon/include",
            "-IAst/include",
            "-IBytecode/include",
            "-ICompiler/include",
            "-IVM/include",
        ],
        edit: None,
    }),
};

static RUST: Program = Program { name: "rust", source: Source::Rustc };
