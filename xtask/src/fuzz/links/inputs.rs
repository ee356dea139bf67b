//! The ways in which a link command names its objects.

use fastrand::Rng;

use super::command::{Archive, LinkCommand};
use super::pool::Object;
use super::{one_in, pick};

/// Where a command finds the pool's files. Links run in a folder below that of their inputs.
pub(super) fn path(object: &Object) -> String {
    format!("../pool/{}", object.file_name())
}

impl LinkCommand {
    /// Adds `objects` in runs of up to three, each named in a way of its own.
    pub(super) fn add_inputs(&mut self, mut objects: &[Object], is_elf: bool, rng: &mut Rng) {
        while !objects.is_empty() {
            let (run, rest) = objects.split_at(rng.usize(1..=objects.len().min(3)));
            self.add_run(run, is_elf, rng);
            objects = rest;
        }
    }

    fn add_run(&mut self, objects: &[Object], is_elf: bool, rng: &mut Rng) {
        let paths: Vec<_> = objects.iter().map(path).collect();
        match rng.u8(..10) {
            0..=2 => {
                let archive = self.add_archive(objects, is_elf, rng);
                self.arguments.push(archive);
            }
            3 => {
                let archive = self.add_archive(objects, is_elf, rng);
                let (before, after) = if is_elf && rng.bool() {
                    ("-Wl,--push-state,--whole-archive", "-Wl,--pop-state")
                } else {
                    ("-Wl,--whole-archive", "-Wl,--no-whole-archive")
                };
                self.add("--whole-archive", &[before, &archive, after]);
            }
            4 => {
                self.add("--start-lib", &["-Wl,--start-lib"]);
                self.arguments.extend(paths);
                self.arguments.push("-Wl,--end-lib".to_owned());
            }
            5 => {
                let file = self.add_file("rsp", paths.join("\n"));
                let reader = pick(rng, &["", "-Wl,"]);
                self.add("response file", &[&format!("{reader}@{file}")]);
            }
            6 if is_elf => {
                let (keyword, names) = if rng.bool() {
                    ("INPUT", paths.join(" "))
                } else {
                    ("GROUP", self.add_archive(objects, is_elf, rng))
                };
                let file = self.add_file("ld", format!("{keyword}({names})"));
                self.add(keyword, &[&file]);
            }
            _ => self.arguments.extend(paths),
        }
    }

    /// Returns the argument that names the new archive.
    fn add_archive(&mut self, objects: &[Object], is_elf: bool, rng: &mut Rng) -> String {
        let stem = format!("part{}", self.archives.len());
        let name = format!("lib{stem}.a");
        let is_thin = one_in(rng, 3);
        self.add(if is_thin { "thin archive" } else { "archive" }, &[]);
        if is_elf && one_in(rng, 5) {
            let excluded = pick(rng, &[&name, "ALL"]);
            self.add("--exclude-libs", &[&format!("-Wl,--exclude-libs,{excluded}")]);
        }
        let argument = if rng.bool() { format!("-l{stem}") } else { format!("../{name}") };
        let members = objects.iter().map(|object| format!("pool/{}", object.file_name())).collect();
        self.archives.push(Archive { name, is_thin, members });
        argument
    }
}
