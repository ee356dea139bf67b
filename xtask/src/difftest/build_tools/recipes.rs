//! Where each recipe is in the manual, what it builds, and what it must achieve.

use crate::machine::Machine;
use crate::toolbox::{MAKE, NINJA, Tool};

#[derive(PartialEq)]
pub(super) struct Project {
    /// In test-data/build-tools.
    pub(super) dir: &'static str,
    /// A file, a text in it, and its replacement, which makes the program print [`EDITED`].
    pub(super) edit: [&'static str; 3],
    pub(super) arguments: &'static str,
}

pub(super) const EDITED: &str = "edited";

pub(super) const ZLIB: Project = Project {
    dir: "c",
    edit: ["zlib/zutil.c", "return ZLIB_VERSION;", r#"return ZLIB_VERSION "edited";"#],
    arguments: "sample.gz",
};
const JSON: Project =
    Project { dir: "rust", edit: ["src/main.rs", "first", "firstedited"], arguments: "sample.gz" };
const SMALL: Project =
    Project { dir: "small", edit: ["series.c", "checksums", "checksumsedited"], arguments: "" };

pub(super) struct Recipe {
    pub(super) name: &'static str,
    /// The page of the manual, in `docs`.
    pub(super) page: &'static str,
    /// The heading of the manual's section that has the commands.
    pub(super) heading: &'static str,
    /// Which of its `sh` blocks they are. The block's last command is the one that builds.
    pub(super) block: usize,
    pub(super) project: Project,
    pub(super) tools: &'static [Tool],
    pub(super) machine: Machine,
    pub(super) plain: Plain,
    pub(super) program: &'static str,
    /// What the build after the edit must print.
    pub(super) evidence: &'static str,
    pub(super) size: Size,
    /// What a build prints for each partition that it compiles, if it makes any.
    pub(super) partition_message: Option<&'static str>,
    /// Shell commands that must succeed at the end.
    pub(super) last_check: &'static str,
}

/// How the same program is built without pareir.
pub(super) enum Plain {
    /// By the recipe's commands, with a `pareir` that only runs the compiler.
    SameCommands,
    /// By these commands, which leave the program in the file `plain`.
    Commands(&'static str),
}

/// How the program's size compares with the plain build's.
pub(super) enum Size {
    Smaller,
    Different,
    /// For a recipe that runs no pass.
    Any,
}

const DEBIAN_CMAKE: Tool = Tool::Debian("cmake", "cmake");

const CMAKE: Recipe = Recipe {
    name: "CMake whole program",
    page: "build-tools.md",
    heading: "CMake",
    block: 1,
    project: ZLIB,
    tools: &[DEBIAN_CMAKE, NINJA],
    machine: Machine::Host,
    plain: Plain::SameCommands,
    program: "build/program",
    evidence: "zutil.c",
    size: Size::Smaller,
    partition_message: None,
    last_check: "",
};
const CMAKE_4: Recipe = Recipe {
    heading: "CMake's build types",
    block: 0,
    project: SMALL,
    tools: &[Tool::PinnedBuildSystems, NINJA],
    evidence: "series.c",
    ..CMAKE
};
const MAKE_ZLIB: Recipe = Recipe { heading: "Make", tools: &[MAKE], program: "program", ..CMAKE };
const MAKE_SMALL: Recipe = Recipe { tools: &[MAKE], program: "program", ..CMAKE_4 };
const BAZEL: Recipe = Recipe {
    name: "Bazel worker",
    heading: "Bazel",
    block: 0,
    tools: &[Tool::Bazel],
    plain: Plain::Commands("bazel build //:plain && cp bazel-bin/plain plain"),
    program: "bazel-bin/program",
    evidence: "1 worker",
    ..CMAKE
};

pub(super) const RECIPES: &[Recipe] = &[
    BAZEL,
    Recipe { name: "Bazel local", block: 1, evidence: "1 local", ..BAZEL },
    Recipe {
        name: "Bazel partitions",
        page: "partitions.md",
        program: "bazel-bin/split_program",
        evidence: "Splitting //:objects",
        partition_message: Some("[action 'Compiling partition"),
        ..BAZEL
    },
    Recipe { name: "CMake file by file", block: 0, size: Size::Different, ..CMAKE },
    CMAKE,
    Recipe { name: "CMake MinSizeRel", ..CMAKE_4 },
    Recipe {
        name: "CMake Release",
        block: 1,
        size: Size::Any,
        // Only a link through pareir writes to its cache.
        last_check: r#"find "$PAREIR_CACHE" -type f -newer series.c | grep ."#,
        ..CMAKE_4
    },
    Recipe {
        name: "CMake RelWithDebInfo",
        block: 2,
        size: Size::Any,
        last_check: r#"find "$PAREIR_CACHE" -type f -newer series.c | grep .
                       llvm-dwarfdump --verify build/program
                       llvm-dwarfdump --name eighth build/program | grep series.c"#,
        ..CMAKE_4
    },
    Recipe { name: "Make file by file", block: 0, size: Size::Different, ..MAKE_ZLIB },
    Recipe { name: "Make whole program", ..MAKE_ZLIB },
    Recipe {
        name: "Autotools",
        heading: "Autotools",
        tools: &[
            MAKE,
            Tool::Debian("autoreconf", "autoconf"),
            Tool::Debian("automake", "automake"),
            Tool::Debian("libtoolize", "libtool"),
        ],
        ..MAKE_SMALL
    },
    Recipe { name: "Meson", heading: "Meson", ..CMAKE_4 },
    Recipe {
        name: "ccache",
        heading: "ccache",
        tools: &[Tool::PinnedBuildSystems, NINJA, Tool::Debian("ccache", "ccache")],
        last_check: "mv build/program before
                     ccache --zero-stats
                     cmake --build build --clean-first
                     ccache --print-stats | grep -P '^direct_cache_hit\\t2$'
                     cmp before build/program",
        ..CMAKE_4
    },
    Recipe {
        name: "Cortex-M",
        heading: "Cortex-M",
        machine: Machine::CortexM3,
        program: "firmware.elf",
        ..MAKE_SMALL
    },
    Recipe {
        name: "WebAssembly",
        heading: "WebAssembly",
        machine: Machine::Wasi,
        program: "program.wasm",
        ..MAKE_SMALL
    },
    Recipe {
        name: "Cargo",
        heading: "Cargo",
        block: 0,
        project: JSON,
        tools: &[],
        plain: Plain::Commands(
            "CARGO_PROFILE_RELEASE_LTO=fat cargo build --release && cp target/release/program plain",
        ),
        program: "target/pareir/release/program",
        evidence: "Compiling program",
        ..CMAKE
    },
];
