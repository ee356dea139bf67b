//! The real projects, and how each is built, edited and tested.

use anyhow::Result;

use super::build_system::BuildSystem;
use super::source::{self, Source};
use super::test_suite::TestSuite;
use crate::cache;
use crate::machine::Machine;
use crate::toolbox::Tool;

#[derive(Debug)]
pub(crate) struct Project {
    pub(crate) name: &'static str,
    /// Each is unpacked into a folder of the project.
    pub(super) sources: &'static [(&'static str, Source)],
    pub(crate) build_system: BuildSystem,
    /// What it needs besides its build system's tools.
    pub(super) tools: &'static [Tool],
    pub(crate) machine: Machine,
    /// What it needs for compiling and linking, whatever the other flags are.
    pub(super) clang_flags: &'static str,
    /// Shell words for the command that configures.
    pub(super) options: &'static str,
    /// Shell words for the command that builds.
    pub(super) targets: &'static str,
    /// The programs and libraries that are measured. The edit changes the first.
    pub(crate) artifacts: &'static [&'static str],
    pub(super) edit: Edit,
    pub(super) tests: TestSuite,
}

/// Where a statement can be added.
#[derive(Debug)]
pub(super) struct Edit {
    pub(super) file: &'static str,
    /// A text that occurs once in the file.
    pub(super) after: &'static str,
}

impl Project {
    /// For a recipe: a hash of the sources that no version pins.
    pub(crate) fn version_of_own_files(&self) -> Result<String> {
        let own_folders = self.sources.iter().filter_map(|(_, source)| match source {
            Source::Own(folder) => Some(*folder),
            _ => None,
        });
        cache::hash_files(&source::own_dir(""), &own_folders.collect::<Vec<_>>())
    }
}

/// The quick ones first.
pub(crate) const PROJECTS: &[Project] = &[
    ZLIB,
    TINYXML2,
    FIRMWARE,
    Project { name: "firmware-m3", machine: Machine::CortexM3, ..FIRMWARE },
    EXPAT,
    LIBPNG,
    PCRE2,
    GOOGLETEST,
    GLSLANG,
    HEXYL,
    JSON_GREP,
    MINI_REDIS,
    RIPGREP,
];

/// Its version script has over a dozen versions.
const ZLIB: Project = Project {
    name: "zlib",
    sources: &[(
        ".",
        Source::Debian {
            archive: "zlib_1.2.13.dfsg.orig.tar.bz2",
            sha256: "71feb7947e3c00ef125f83b79a4e529bde31171e5babe48b391f06758d1ab0a1",
        },
    )],
    build_system: BuildSystem::Configure,
    tools: &[],
    machine: Machine::Host,
    // `configure` tries the script on a library without its symbols, which lld would refuse.
    clang_flags: "-Wl,--undefined-version -Wno-unused-command-line-argument",
    options: "",
    targets: "shared",
    artifacts: &["libz.so"],
    edit: Edit { file: "deflate.c", after: "    status = strm->state->status;" },
    tests: TestSuite::Commands(&["$BUILD testshared", "$BUILD teststatic"]),
};

const TINYXML2: Project = Project {
    name: "tinyxml2",
    sources: &[(
        ".",
        Source::Debian {
            archive: "tinyxml2_9.0.0+dfsg.orig.tar.xz",
            sha256: "96510f47a5db537f70dff3e83dd71fd2180cbba4aa76c589a549467e7f34bc9b",
        },
    )],
    build_system: BuildSystem::Meson,
    tools: &[],
    machine: Machine::Host,
    clang_flags: "",
    options: "-Dtests=true",
    targets: "",
    artifacts: &["libtinyxml2.so"],
    edit: Edit { file: "tinyxml2.cpp", after: "// Clear() must have been called previously" },
    tests: TestSuite::Commands(&["meson test -C build --verbose --num-processes 1"]),
};

/// A file system and a TCP/IP stack, with a main program of ours that tests them.
const FIRMWARE: Project = Project {
    name: "firmware-m0",
    sources: &[
        (".", Source::Own("projects/firmware")),
        ("board", Source::Own("build-tools/small/board")),
        (
            "littlefs2-sys",
            Source::Crate {
                name: "littlefs2-sys",
                version: "0.4.0",
                sha256: "999d08bb7fae46d63ecb98d2474d28f7af1a6c928a51b4dfe5f1804abf9afc46",
            },
        ),
        (
            "lwip",
            Source::Debian {
                archive: "lwip_2.1.3+dfsg1.orig.tar.xz",
                sha256: "0a8276d09fc4e97bbba2f953d74af2388fc2195ea156be9d7589e297a68fde24",
            },
        ),
    ],
    build_system: BuildSystem::Make,
    tools: &[],
    machine: Machine::CortexM0,
    clang_flags: "",
    options: "",
    targets: "",
    artifacts: &["firmware.elf"],
    edit: Edit {
        file: "littlefs2-sys/littlefs/lfs.c",
        after: "int lfs_file_sync(lfs_t *lfs, lfs_file_t *file) {",
    },
    tests: TestSuite::Commands(&["timeout 60 $RUN firmware.elf"]),
};

const EXPAT: Project = Project {
    name: "expat-wasm",
    sources: &[
        (
            ".",
            Source::Debian {
                archive: "expat_2.5.0.orig.tar.gz",
                sha256: "ab00ee05c7067fd10a35c5d2a4922ebba746ddd50ff83b79c828da17bbdf1757",
            },
        ),
        ("wasi", Source::Own("projects/wasi")),
    ],
    build_system: BuildSystem::CMake,
    tools: &[],
    machine: Machine::Wasi,
    clang_flags: "",
    // WASI's C library comes without C++, and without `mmap`.
    options: "-S expat -DCMAKE_SYSTEM_NAME=WASI -DCMAKE_CXX_COMPILER_WORKS=ON -DHAVE_MMAP=OFF \
              -DCMAKE_C_STANDARD_INCLUDE_DIRECTORIES=$PWD/wasi -DEXPAT_SHARED_LIBS=OFF \
              -DEXPAT_BUILD_DOCS=OFF",
    targets: "xmlwf",
    artifacts: &["xmlwf/xmlwf"],
    edit: Edit {
        file: "expat/lib/xmlparse.c",
        after: "\nXML_Parse(XML_Parser parser, const char *s, int len, int isFinal) {",
    },
    tests: TestSuite::Commands(&[
        "$BUILD runtests; $RUN build/tests/runtests --verbose",
        // `xmlwf` must accept a document, and refuse its first half.
        "$RUN build/xmlwf/xmlwf $PWD/expat/doc/xmlwf.xml
         head -c 5000 expat/doc/xmlwf.xml >half.xml
         $RUN build/xmlwf/xmlwf $PWD/half.xml | grep -E 'half.xml:[0-9]+:[0-9]+: '",
    ]),
};

/// Its build generates its version script.
const LIBPNG: Project = Project {
    name: "libpng",
    sources: &[(
        ".",
        Source::Debian {
            archive: "libpng1.6_1.6.39.orig.tar.gz",
            sha256: "a00e9d2f2f664186e4202db9299397f851aea71b36a35e74910b8820e380d441",
        },
    )],
    build_system: BuildSystem::CMake,
    tools: &[Tool::Header("/usr/include/zlib.h", "zlib1g-dev")],
    machine: Machine::Host,
    clang_flags: "",
    options: "-DPNG_STATIC=OFF",
    targets: "png",
    artifacts: &["libpng16.so"],
    edit: Edit {
        file: "pngread.c",
        after: "png_read_info(png_structrp png_ptr, png_inforp info_ptr)\n{",
    },
    tests: TestSuite::Commands(&["$BUILD; ctest --test-dir build --parallel $(nproc)"]),
};

/// Autoconf, Automake and libtool.
const PCRE2: Project = Project {
    name: "pcre2",
    sources: &[(
        ".",
        Source::Debian {
            archive: "pcre2_10.42.orig.tar.gz",
            sha256: "c33b418e3b936ee3153de2c61cc638e7e4fe3156022a5c77d0711bcbb9d64f1f",
        },
    )],
    build_system: BuildSystem::Configure,
    tools: &[],
    machine: Machine::Host,
    clang_flags: "",
    options: "--disable-static --enable-jit",
    targets: "",
    artifacts: &[
        ".libs/libpcre2-8.so",
        ".libs/libpcre2-posix.so",
        ".libs/pcre2grep",
        ".libs/pcre2test",
    ],
    edit: Edit {
        file: "src/pcre2_match_data.c",
        after: "pcre2_match_data_free(pcre2_match_data *match_data)\n{",
    },
    tests: TestSuite::Commands(&["$BUILD check"]),
};

const GOOGLETEST_SOURCE: Source = Source::Debian {
    archive: "googletest_1.12.1.orig.tar.gz",
    sha256: "81964fe578e9bd7c94dfdb09c8e4d6e6759e19967e397dbea48d1c10e45d0df2",
};

const GOOGLETEST: Project = Project {
    name: "googletest",
    sources: &[(".", GOOGLETEST_SOURCE)],
    build_system: BuildSystem::CMake,
    tools: &[],
    machine: Machine::Host,
    clang_flags: "",
    options: "-DBUILD_SHARED_LIBS=ON -Dgtest_build_tests=ON -Dgmock_build_tests=ON",
    targets: "gtest gmock",
    artifacts: &["lib/libgtest.so", "lib/libgmock.so"],
    edit: Edit { file: "googletest/src/gtest.cc", after: "\nint UnitTest::Run() {" },
    tests: TestSuite::Commands(&[
        "$BUILD googletest/all; ctest --test-dir build/googletest --parallel $(nproc)",
        // The other test programs of GoogleMock are mostly templates, and slow to compile.
        "$BUILD gmock-spec-builders_test; build/googlemock/gmock-spec-builders_test",
    ]),
};

/// A shader compiler with about 90,000 lines of C++.
const GLSLANG: Project = Project {
    name: "glslang",
    sources: &[
        (
            ".",
            Source::Debian {
                archive: "glslang_12.0.0.orig.tar.gz",
                sha256: "7cb45842ec1d4b6ea775d624c3d2d8ba9450aa416b0482b0cc7e4fdd399c3d75",
            },
        ),
        ("External/googletest", GOOGLETEST_SOURCE),
    ],
    build_system: BuildSystem::CMake,
    tools: &[],
    machine: Machine::Host,
    clang_flags: "",
    options: "-DENABLE_OPT=OFF",
    targets: "glslangValidator",
    artifacts: &["StandAlone/glslangValidator"],
    edit: Edit {
        file: "glslang/MachineIndependent/ShaderLang.cpp",
        after: "bool TProgram::link(EShMessages messages)\n{",
    },
    tests: TestSuite::Commands(&[
        // About 5% of these expect the messages of SPIRV-Tools, and fail without pareir too.
        "$BUILD glslangtests; build/gtests/glslangtests",
        "$BUILD spirv-remap; ctest --test-dir build --tests-regex testsuite --output-on-failure",
    ]),
};

const HEXYL: Project = Project {
    name: "hexyl",
    sources: &[(
        ".",
        Source::Crate {
            name: "hexyl",
            version: "0.17.0",
            sha256: "e0df0c7b9afa020673c0942ae257a938b257d79e6395d8f1b8b45898f3391c5e",
        },
    )],
    build_system: BuildSystem::Cargo,
    tools: &[],
    machine: Machine::Host,
    clang_flags: "",
    options: "",
    targets: "",
    artifacts: &["hexyl"],
    edit: Edit { file: "src/main.rs", after: "fn main() {" },
    tests: TestSuite::Cargo,
};

/// The Rust program of the corpus.
const JSON_GREP: Project = Project {
    name: "json-grep",
    sources: &[(".", Source::Own("workloads/rust"))],
    artifacts: &["json-grep"],
    edit: Edit { file: "src/main.rs", after: "fn main() -> ExitCode {" },
    tests: TestSuite::Workload,
    ..HEXYL
};

const MINI_REDIS: Project = Project {
    name: "mini-redis",
    sources: &[(
        ".",
        Source::Crate {
            name: "mini-redis",
            version: "0.4.1",
            sha256: "528890a6b63c88c9bda173867128abe62c0f5050dd959f067aeea09e90439f33",
        },
    )],
    artifacts: &["mini-redis-server", "mini-redis-cli"],
    edit: Edit { file: "src/bin/server.rs", after: "fn main() -> mini_redis::Result<()> {" },
    ..HEXYL
};

const RIPGREP: Project = Project {
    name: "ripgrep",
    sources: &[(
        ".",
        Source::Crate {
            name: "ripgrep",
            version: "15.2.0",
            sha256: "a30750b6d0743bfdd2656ebbaf4555aa278c43144b84bc389bcbfa399485ec71",
        },
    )],
    artifacts: &["rg"],
    edit: Edit { file: "crates/core/main.rs", after: "fn main() -> ExitCode {" },
    ..HEXYL
};
