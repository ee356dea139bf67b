//! A target triple, parsed into what passes ask about.

/// The parts of a triple such as `thumbv7em-unknown-none-eabi`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Triple {
    pub architecture: Architecture,
    pub system: System,
    pub object_format: ObjectFormat,
    /// A 64-bit processor with 32-bit pointers, as in `x86_64-linux-gnux32`.
    pub has_narrow_pointers: bool,
    /// The big-endian variant of a processor that is usually little-endian, as in `aarch64_be`.
    pub is_big_endian: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    /// The module has no triple, so LLVM compiles it for the machine that LLVM runs on.
    Host,
    X86,
    X86_64,
    Arm(ArmProfile),
    AArch64,
    RiscV32,
    RiscV64,
    Wasm32,
    Wasm64,
    /// A processor with an ordinary stack and calls, of which pareir knows only the width of a
    /// register: PowerPC, MIPS, SPARC, SystemZ, LoongArch, Hexagon, Xtensa, AVR and MSP430.
    Conventional {
        register_bits: u32,
    },
    /// An AMD or NVIDIA GPU.
    Gpu,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArmProfile {
    /// The 32-bit instruction set.
    A32,
    /// The 16-bit instructions alone, as on Cortex-M0 and M23.
    Thumb1,
    /// The 16-bit and 32-bit Thumb instructions, as on Cortex-M3 and later.
    Thumb2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum System {
    /// Firmware, a kernel or a wasm module: nothing is bound after the link.
    Static,
    /// Linux, the BSDs and Fuchsia.
    Unix,
    Apple,
    /// Windows, and UEFI, which has the same conventions.
    Windows,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectFormat {
    Elf,
    MachO,
    Coff,
    Wasm,
    Unknown,
}

/// The prefixes by which a part of the triple names each system. The first row that matches wins.
const SYSTEMS: &[(System, &[&str])] = &[
    (System::Windows, &["windows", "win32", "mingw", "cygwin", "uefi"]),
    (System::Apple, &["apple", "darwin", "macos", "ios"]),
    (System::Unix, &["linux", "freebsd", "netbsd", "openbsd", "dragonfly", "fuchsia"]),
    (System::Static, &["wasi", "none", "elf", "eabi"]),
];

impl Triple {
    /// The triple of a module that names no target.
    pub const HOST: Self = Self {
        architecture: Architecture::Host,
        system: System::Unknown,
        object_format: ObjectFormat::Unknown,
        has_narrow_pointers: false,
        is_big_endian: false,
    };

    pub fn parse(text: &str) -> Self {
        let mut parts = text.split('-');
        let processor = parts.next().unwrap_or_default();
        let others: Vec<&str> = parts.collect();
        let architecture = Architecture::parse(processor);
        let system = System::parse(architecture, &others);
        let object_format = match system {
            _ if architecture.is_wasm() => ObjectFormat::Wasm,
            _ if others.contains(&"macho") => ObjectFormat::MachO,
            System::Apple => ObjectFormat::MachO,
            System::Windows => ObjectFormat::Coff,
            System::Static | System::Unix => ObjectFormat::Elf,
            System::Unknown => ObjectFormat::Unknown,
        };
        let has_narrow_pointers =
            processor.ends_with("_32") || text.ends_with("x32") || text.ends_with("ilp32");
        let is_big_endian = processor.ends_with("be") || processor.contains("eb");
        Self { architecture, system, object_format, has_narrow_pointers, is_big_endian }
    }

    /// Whether the object format lets one symbol stand for a local function.
    pub fn has_aliases(self) -> bool {
        matches!(self.object_format, ObjectFormat::Elf | ObjectFormat::Wasm)
    }
}

impl Architecture {
    fn parse(processor: &str) -> Self {
        let starts_with_any = |stems: &[&str]| stems.iter().any(|stem| processor.starts_with(stem));
        match processor {
            "" => Self::Host,
            "i386" | "i486" | "i586" | "i686" => Self::X86,
            "x86_64" | "x86_64h" | "amd64" => Self::X86_64,
            "aarch64" | "aarch64_be" | "aarch64_32" | "arm64" | "arm64e" | "arm64_32" => {
                Self::AArch64
            }
            // Calls on Arm64EC go through thunks that depend on each signature.
            "arm64ec" => Self::Unknown,
            "wasm32" => Self::Wasm32,
            "wasm64" => Self::Wasm64,
            "amdgcn" | "nvptx" | "nvptx64" => Self::Gpu,
            "avr" => Self::Conventional { register_bits: 8 },
            "msp430" => Self::Conventional { register_bits: 16 },
            _ if starts_with_any(&["riscv32"]) => Self::RiscV32,
            _ if starts_with_any(&["riscv64"]) => Self::RiscV64,
            _ if starts_with_any(&["thumbv7", "thumbv8", "thumbv9", "thumbv6t2", "thumbebv7"])
                && !processor.ends_with("m.base") =>
            {
                Self::Arm(ArmProfile::Thumb2)
            }
            _ if starts_with_any(&["thumb"]) => Self::Arm(ArmProfile::Thumb1),
            _ if starts_with_any(&["arm"]) => Self::Arm(ArmProfile::A32),
            _ if starts_with_any(&["powerpc64", "ppc64", "mips64", "sparcv9", "sparc64"])
                || starts_with_any(&["s390x", "loongarch64"]) =>
            {
                Self::Conventional { register_bits: 64 }
            }
            _ if starts_with_any(&["powerpc", "ppc", "mips", "sparc", "loongarch32"])
                || starts_with_any(&["hexagon", "xtensa"]) =>
            {
                Self::Conventional { register_bits: 32 }
            }
            _ => Self::Unknown,
        }
    }

    pub fn is_wasm(self) -> bool {
        matches!(self, Self::Wasm32 | Self::Wasm64)
    }

    /// The widest integer that one instruction adds or shifts.
    pub fn register_bits(self) -> u32 {
        match self {
            Self::Host | Self::X86_64 | Self::AArch64 | Self::RiscV64 => 64,
            Self::Wasm32 | Self::Wasm64 => 64,
            Self::X86 | Self::Arm(_) | Self::RiscV32 | Self::Gpu => 32,
            Self::Conventional { register_bits } => register_bits,
            Self::Unknown => 8,
        }
    }
}

impl System {
    fn parse(architecture: Architecture, parts: &[&str]) -> Self {
        let is_named = |stems: &[&str]| {
            parts.iter().any(|part| stems.iter().any(|stem| part.starts_with(stem)))
        };
        let named = SYSTEMS.iter().find(|(_, stems)| is_named(stems));
        let names_nothing = !parts.is_empty() && parts.iter().all(|part| *part == "unknown");
        match named {
            Some(&(system, _)) => system,
            // No system is named in `wasm32-unknown-unknown`, or by clang's `--target=riscv32`.
            None if names_nothing || architecture.is_wasm() => Self::Static,
            None => Self::Unknown,
        }
    }
}
