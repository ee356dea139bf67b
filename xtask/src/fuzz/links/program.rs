//! Tiny programs whose output shows what the linker decided.
//!
//! A program has [`UNITS`] files. File N defines `entry_N`, which prints a line for each of the
//! file's features and calls entries with higher numbers. `main`, in a file of its own, calls
//! `entry_0`. Files that no entry calls are there for archives to leave out.

use fastrand::Rng;

use super::one_in;

pub(super) const UNITS: usize = 6;

/// Where a feature can be used.
#[derive(Clone, Copy, PartialEq)]
enum Needs {
    Nothing,
    Elf,
    ElfAndC,
    Cxx,
}

/// In both texts, `#` stands for the file's number.
struct Feature {
    name: &'static str,
    needs: Needs,
    definitions: &'static str,
    /// An expression in `n` that shows the feature at work.
    shown: &'static str,
}

const FEATURES: &[Feature] = &[
    Feature {
        name: "weak function",
        needs: Needs::Nothing,
        definitions: "WEAK unsigned chosen(unsigned n) { return n + #; }",
        shown: "chosen(n)",
    },
    Feature {
        name: "weak constant",
        needs: Needs::Nothing,
        definitions: "extern const unsigned setting; WEAK const unsigned setting = 10 + #;",
        shown: "setting",
    },
    Feature {
        name: "weak reference",
        needs: Needs::Nothing,
        definitions: "extern WEAK unsigned marker_3, marker_4, marker_9;",
        shown: "(&marker_3 != 0) + 2 * (&marker_4 != 0) + 4 * (&marker_9 != 0)",
    },
    Feature {
        name: "common",
        needs: Needs::ElfAndC,
        definitions: "__attribute__((common, aligned(4 << #))) unsigned tally[1 + #];",
        shown: "(tally[#] += n) + tally[0]++ + (unsigned long)opaque(tally) % (4 << #)",
    },
    Feature {
        name: "hidden",
        needs: Needs::Nothing,
        definitions: "HIDDEN unsigned secret_# = #;
HIDDEN APART unsigned reveal_#(unsigned n) { return secret_# += n; }",
        shown: "reveal_#(n)",
    },
    Feature {
        name: "protected",
        needs: Needs::Elf,
        definitions: "__attribute__((visibility(\"protected\"))) APART unsigned guarded_#(unsigned n) { MIX(#) }",
        shown: "guarded_#(n)",
    },
    Feature {
        name: "thread-local",
        needs: Needs::Nothing,
        definitions: "extern __thread unsigned depth;
static __thread unsigned own = #;
APART unsigned deepen_#(unsigned n) { return own += n; }",
        shown: "deepen_#(n) + own + depth++",
    },
    Feature {
        name: "alias",
        needs: Needs::Nothing,
        definitions: "APART unsigned target_#(unsigned n) { MIX(7) }
unsigned other_name_#(unsigned) __attribute__((alias(\"target_#\")));
WEAK unsigned handler(unsigned) __attribute__((alias(\"target_#\")));",
        shown: "other_name_#(n) + handler(n + 1)",
    },
    Feature {
        name: "data alias",
        needs: Needs::Nothing,
        definitions: "unsigned cell_# = #;
extern unsigned same_cell_# __attribute__((alias(\"cell_#\")));",
        shown: "(*(unsigned *)opaque(&same_cell_#) += n, cell_#)",
    },
    Feature {
        name: "comdat",
        needs: Needs::Cxx,
        definitions: "extern \"C++\" {
APART inline unsigned ticket() { static unsigned next; return ++next; }
template <int N> struct Once { static unsigned value; };
template <int N> unsigned Once<N>::value = printf(\"initializer %d\\n\", N);
}",
        // Full LTO need not export an inline function whose address nobody uses, but ThinLTO may.
        shown: "ticket() + !opaque((void *)ticket) + Once<# % 2>::value++",
    },
    Feature {
        name: "constructor",
        needs: Needs::Nothing,
        definitions:
            "__attribute__((constructor)) static void start(void) { printf(\"start #\\n\"); }
__attribute__((constructor)) static void again(void) { printf(\"again #\\n\"); }",
        shown: "n",
    },
    Feature {
        name: "priority",
        needs: Needs::Nothing,
        definitions: "__attribute__((constructor(300 - # % 3))) static void early(void) { printf(\"early #\\n\"); }",
        shown: "n",
    },
    Feature {
        name: "destructor",
        needs: Needs::Elf,
        definitions: "__attribute__((destructor)) static void finish(void) { printf(\"finish #\\n\"); }",
        shown: "n",
    },
    Feature {
        name: "named section",
        needs: Needs::Nothing,
        definitions: "RECORD static const unsigned record = 10 + #;
RECORD static const unsigned equal_record = 5;",
        shown: "n",
    },
    Feature {
        name: "colliding statics",
        needs: Needs::Nothing,
        definitions: "static unsigned count = #;
APART static unsigned helper(unsigned n) { n += count++; MIX(#) }
unsigned second_user_#(unsigned n) { return helper(n) + count; }",
        shown: "helper(n) + second_user_#(n)",
    },
    Feature {
        name: "placed static",
        needs: Needs::Elf,
        definitions: "APART static unsigned burn_#(unsigned n) { MIX(20 + #) }
APART static unsigned twin_#(unsigned n) { MIX(20 + #) }
unsigned burner_#(unsigned n) { return burn_#(n + 1); }",
        shown: "burner_#(n) + twin_#(n) + IS_IN_RAM(burn_#) + 2 * IS_IN_RAM(twin_#)",
    },
    Feature {
        name: "placed colliding static",
        needs: Needs::Elf,
        definitions: "APART static unsigned erase(unsigned n) { MIX(30 + #) }",
        shown: "erase(n) + IS_IN_RAM(erase)",
    },
    Feature {
        name: "placed data",
        needs: Needs::Elf,
        definitions: "static volatile unsigned saved_# = 1 + #;
APART unsigned save_#(unsigned n) { return saved_# ^= n; }",
        shown: "save_#(n) + saved_#",
    },
    Feature {
        name: "unused",
        needs: Needs::Nothing,
        definitions: "unsigned unused_#(unsigned n) { return printf(\"%u\", n); }
unsigned unused_data_#[4] = {#};",
        shown: "n",
    },
];

const HEADER: &str = r#"#define WEAK __attribute__((weak))
#define HIDDEN __attribute__((visibility("hidden")))
#define APART __attribute__((noinline))
#define RECORD __attribute__((used, retain, section("records")))
#define MIX(seed) for (unsigned i = n % 4; i < 6; i++) n = n * 33 + (n >> 5) + (seed); return n;
#define IS_IN_RAM(f) (ram_start <= (char *)opaque((void *)f) && (char *)opaque((void *)f) < ram_end)
int printf(const char *, ...);
extern WEAK HIDDEN char ram_start[], ram_end[];
static void *opaque(void *pointer) { void *volatile copy = pointer; return copy; }
unsigned price(unsigned);
"#;

/// What the first file has beside its features.
const FIRST_FILE: &str = "__thread unsigned depth = 3;
APART unsigned price(unsigned n) { MIX(1) }
RECORD static const unsigned first_record = 1;
extern HIDDEN const unsigned __start_records[], __stop_records[];
static void show_records(void) {
  for (const unsigned *at = __start_records; at < __stop_records; at++) printf(\"record %u\\n\", *at);
}
";

pub(super) const MAIN: &str = "unsigned entry_0(unsigned);
int printf(const char *, ...);
int main(int count, char **arguments) { printf(\"%u\\n\", entry_0(count)); }
";

/// Goes with `--wrap=price`.
pub(super) const WRAPPER: &str = "unsigned __real_price(unsigned);
unsigned __wrap_price(unsigned n) { return __real_price(n) + 1000; }
";

/// Overrides the files' weak definitions.
pub(super) const OVERRIDES: &str = "const unsigned setting = 99;
unsigned chosen(unsigned n) { return n + 100; }
unsigned handler(unsigned n) { return n + 200; }
";

/// Runs the shared library that its argument names.
pub(super) const LOADER: &str = r#"#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **arguments) {
  void *library = dlopen(arguments[1], RTLD_NOW);
  unsigned (*entry)(unsigned) = library ? dlsym(library, "entry_0") : 0;
  if (!entry) return fputs(dlerror(), stderr), 1;
  printf("%u\n", entry(count));
}
"#;

pub(super) struct Unit {
    pub(super) is_cxx: bool,
    pub(super) source: String,
}

pub(super) fn unit(number: usize, is_elf: bool, rng: &mut Rng) -> Unit {
    let is_cxx = one_in(rng, 3);
    let is_possible = |feature: &&Feature| match feature.needs {
        Needs::Nothing => true,
        Needs::Elf => is_elf,
        Needs::ElfAndC => is_elf && !is_cxx,
        Needs::Cxx => is_cxx,
    };
    let mut definitions = "unsigned marker_# = #;\n".to_owned();
    let mut body = "  printf(\"price #: %u\\n\", price(n));\n".to_owned();
    if number == 0 {
        definitions += FIRST_FILE;
        body += "  show_records();\n";
    }
    for Feature { name, needs, definitions: text, shown } in FEATURES.iter().filter(is_possible) {
        // Few files are C++, and a comdat shows only if two have it.
        if *needs == Needs::Cxx || one_in(rng, 3) {
            definitions += &format!("{text}\n");
            body += &format!("  printf(\"{name} #: %u\\n\", (unsigned)({shown}));\n");
        }
    }
    for callee in number + 1..UNITS {
        if rng.bool() {
            definitions += &format!("unsigned entry_{callee}(unsigned);\n");
            body += &format!("  n += entry_{callee}(n);\n");
        }
    }

    let code = format!("{definitions}unsigned entry_#(unsigned n) {{\n{body}  return n + #;\n}}\n");
    let code = format!("{HEADER}{}", code.replace('#', &number.to_string()));
    Unit { is_cxx, source: if is_cxx { format!("extern \"C\" {{\n{code}}}\n") } else { code } }
}
