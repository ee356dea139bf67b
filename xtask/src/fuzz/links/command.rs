//! A random link command for a pool's objects.

use fastrand::Rng;

use super::pool::{Form, LAST_UNIT_LIBRARY, Object, Pool, Relocation};
use super::program::UNITS;
use super::{inputs, one_in, pick};

pub(super) const DEPFILE: &str = "output.d";

/// Features that are one option each, with its spellings. Each is drawn for one link in six.
const ELF_OPTIONS: &[(&str, &[&str])] = &[
    ("--gc-sections", &["-Wl,--gc-sections"]),
    ("--gc-sections", &["-Wl,--gc-sections,-z,nostart-stop-gc"]),
    ("--icf", &["-Wl,--icf=all", "-Wl,--icf=safe"]),
    ("--export-dynamic", &["-Wl,--export-dynamic"]),
    ("--export-dynamic-symbol", &["-Wl,--export-dynamic-symbol=unused_*"]),
    ("-Bsymbolic", &["-Wl,-Bsymbolic", "-Wl,-Bsymbolic-functions"]),
    ("--defsym", &["-Wl,--defsym=other_entry=entry_0"]),
    ("--build-id", &["-Wl,--build-id=sha1"]),
    ("depfile", &["-Wl,--dependency-file=output.d"]),
];

const WASM_OPTIONS: &[(&str, &[&str])] = &[
    ("--no-gc-sections", &["-Wl,--no-gc-sections"]),
    ("--export", &["-Wl,--export=entry_2", "-Wl,--export=marker_4"]),
    ("--export-if-defined", &["-Wl,--export-if-defined=unused_1,--export-if-defined=chosen"]),
    ("--export-dynamic", &["-Wl,--export-dynamic"]),
    ("--allow-undefined", &["-Wl,--allow-undefined"]),
];

const COMMON_OPTIONS: &[(&str, &[&str])] = &[
    ("-u", &["-Wl,-u,entry_1", "-Wl,-u,entry_4", "-Wl,-u,marker_3", "-Wl,-u,chosen"]),
    ("-Map", &["-Wl,-Map=output.map"]),
    ("--why-extract", &["-Wl,--why-extract=extracted.txt"]),
];

const VERSION_SCRIPTS: &[&str] = &[
    "{ global: entry_*; depth; price; local: *; };",
    "V1 { global: entry_0; marker_*; local: unused_*; }; V2 { global: price; } V1;",
    "{ local: marker_0; target_*; chosen*; };",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Output {
    Pie,
    NonPie,
    Static,
    Shared,
    Wasm,
}

pub(super) struct Archive {
    pub(super) name: String,
    pub(super) is_thin: bool,
    pub(super) members: Vec<String>,
}

pub(super) struct TextFile {
    pub(super) name: String,
    pub(super) text: String,
}

pub(super) struct LinkCommand {
    pub(super) output: Output,
    /// For clang, without the target and the output file.
    pub(super) arguments: Vec<String>,
    pub(super) pareir_options: Vec<&'static str>,
    /// What must be made before the link.
    pub(super) archives: Vec<Archive>,
    pub(super) files: Vec<TextFile>,
    /// The names of what was drawn, for the report.
    pub(super) features: Vec<&'static str>,
}

impl LinkCommand {
    pub(super) fn draw(pool: &Pool, rng: &mut Rng) -> LinkCommand {
        let mut command = LinkCommand {
            output: draw_output(pool, rng),
            arguments: ["-flto", "-fuse-ld=lld", "-L..", pool.level].map(str::to_owned).to_vec(),
            pareir_options: draw_pareir_options(rng),
            archives: Vec::new(),
            files: Vec::new(),
            features: Vec::new(),
        };
        command.add_output_flags();
        let objects = command.add_program(pool, rng);
        command.add_lto_flags(&objects, rng);
        command.add_options(if pool.is_elf() { ELF_OPTIONS } else { WASM_OPTIONS }, rng);
        command.add_options(COMMON_OPTIONS, rng);
        if pool.is_elf() && one_in(rng, 3) {
            command.add_placement(&objects);
        }
        if pool.is_elf() && one_in(rng, 4) {
            let file = command.add_file("map", pick(rng, VERSION_SCRIPTS).to_owned());
            command.add("version script", &[&format!("-Wl,--version-script={file}")]);
        }
        command
    }

    pub(super) fn add(&mut self, feature: &'static str, arguments: &[&str]) {
        if !self.features.contains(&feature) {
            self.features.push(feature);
        }
        self.arguments.extend(arguments.iter().map(|argument| (*argument).to_owned()));
    }

    /// Returns the path by which the link finds the new file.
    pub(super) fn add_file(&mut self, extension: &str, text: String) -> String {
        let name = format!("file{}.{extension}", self.files.len());
        let path = format!("../{name}");
        self.files.push(TextFile { name, text });
        path
    }

    fn add_output_flags(&mut self) {
        match self.output {
            Output::Pie => self.add("PIE", &["-pie"]),
            Output::NonPie => self.add("non-PIE", &["-no-pie"]),
            Output::Static => self.add("static", &["-static"]),
            Output::Shared => self.add("shared", &["-shared"]),
            Output::Wasm => self.add("wasm", &[]),
        }
    }

    /// Adds the inputs, and returns the objects among them.
    fn add_program(&mut self, pool: &Pool, rng: &mut Rng) -> Vec<Object> {
        let is_mixed = rng.bool();
        let mut objects = pool.units.clone();
        for object in &mut objects {
            if is_mixed && one_in(rng, 3) {
                object.form = Form::MachineCode;
            }
        }
        let is_dynamic = !matches!(self.output, Output::Static | Output::Wasm);
        if is_dynamic && one_in(rng, 4) {
            objects.pop();
            self.add("shared library", &[&format!("../pool/{LAST_UNIT_LIBRARY}")]);
        }
        // Nothing would take this one from an archive.
        let root = match self.output {
            Output::Shared => objects.remove(0),
            _ => pool.main.clone(),
        };
        if one_in(rng, 5) {
            objects.push(pool.wrapper.clone());
            self.add("--wrap", &["-Wl,--wrap=price"]);
        }
        if one_in(rng, 3) {
            objects.push(pool.overrides.clone());
        }
        rng.shuffle(&mut objects);
        match rng.u8(..25) {
            0 => {
                objects.pop();
                self.add("missing file", &[]);
            }
            1 => {
                objects.push(objects[0].clone());
                self.add("repeated file", &[]);
            }
            _ => {}
        }

        let (before, after) = objects.split_at(rng.usize(..objects.len()));
        self.add_inputs(before, pool.is_elf(), rng);
        self.arguments.push(inputs::path(&root));
        self.add_inputs(after, pool.is_elf(), rng);
        objects.push(root);
        objects
    }

    fn add_lto_flags(&mut self, objects: &[Object], rng: &mut Rng) {
        for object in objects {
            self.add(object.form.name(), &[]);
        }
        // Without this flag, lld takes a fat object's machine code.
        if has(objects, Form::Fat) && !one_in(rng, 4) {
            self.add("-ffat-lto-objects", &["-ffat-lto-objects"]);
        }
        if has(objects, Form::Unified) {
            let mode = pick(rng, &["-funified-lto", "-Wl,--lto=full", "-Wl,--lto=thin"]);
            self.arguments.push(mode.to_owned());
        }
    }

    fn add_options(&mut self, options: &[(&'static str, &[&str])], rng: &mut Rng) {
        for (feature, choices) in options {
            if one_in(rng, 6) {
                self.add(feature, &[pick(rng, choices)]);
            }
        }
    }

    /// A linker script that places statics by the names of their sections.
    fn add_placement(&mut self, objects: &[Object]) {
        // ThinLTO may add a suffix to any static's name, and full LTO adds one where two collide.
        let suffix = if has(objects, Form::Thin) || has(objects, Form::Unified) { "*" } else { "" };
        let sections = |stem: &str| {
            let names: Vec<_> = (0..UNITS).map(|unit| format!("{stem}_{unit}{suffix}")).collect();
            names.join(" ")
        };
        let code = sections(".text.burn");
        let data = sections(".data.saved");
        let text = format!(
            "SECTIONS {{ .ram : {{ ram_start = .; *({code} .text.erase .text.erase.*) ram_end = .; }} }}
INSERT AFTER .text;
SECTIONS {{ .backup : {{ *({data}) }} }} INSERT AFTER .data;"
        );
        let file = self.add_file("ld", text);
        self.add("linker script", &["-T", &file]);
    }
}

fn has(objects: &[Object], form: Form) -> bool {
    objects.iter().any(|object| object.form == form)
}

fn draw_output(pool: &Pool, rng: &mut Rng) -> Output {
    use Output::{NonPie, Pie, Shared, Static, Wasm};
    let choices: &[Output] = match pool.relocation {
        _ if !pool.is_elf() => &[Wasm],
        Relocation::Pic => &[Shared, Shared, Shared, Shared, Pie, Pie, NonPie, Static],
        Relocation::Pie => &[Pie, Pie, Pie, Pie, NonPie, Static],
        // Bitcode can go into a PIE however it was compiled. Machine code mostly cannot.
        Relocation::Fixed => &[NonPie, NonPie, NonPie, NonPie, Static, Pie],
    };
    pick(rng, choices)
}

fn draw_pareir_options(rng: &mut Rng) -> Vec<&'static str> {
    let mut options = Vec::new();
    if !one_in(rng, 6) {
        options.extend(["--partitions", pick(rng, &["1", "2", "2", "2", "3", "3", "4", "8"])]);
    }
    if one_in(rng, 6) {
        options.push("--passes=");
    }
    options
}
