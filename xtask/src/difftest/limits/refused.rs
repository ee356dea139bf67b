//! Each limit of docs/input.md: input at the limit is read, and input just past it is refused.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::capped;
use crate::difftest::Job;
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{process, project};

const SECONDS: u32 = 5;

struct Limit {
    name: &'static str,
    /// The largest size that is read.
    most: u64,
    text: fn(u64) -> String,
    is_bitcode: bool,
    message: &'static str,
}

const fn text(name: &'static str, most: u64, text: fn(u64) -> String, why: &'static str) -> Limit {
    Limit { name, most, text, is_bitcode: false, message: why }
}

const fn bitcode(name: &'static str, most: u64, of: fn(u64) -> String, why: &'static str) -> Limit {
    Limit { is_bitcode: true, ..text(name, most, of, why) }
}

const LEVELS: &str = "limit of 256 levels";
const LAST_NUMBER: u64 = (1 << 32) - 2;
const NUMBER: &str = "limit of 2^32 - 2";

const LIMITS: &[Limit] = &[
    text("type-depth", 256, deep_type, LEVELS),
    text("struct-depth", 256, deep_structs, LEVELS),
    text("constant-depth", 256, deep_constant, LEVELS),
    text(
        "metadata-depth",
        256,
        |depth| format!("!a = !{{{}}}", nest("!{", "", "}", depth)),
        LEVELS,
    ),
    text("alias-parts", 256, wide_alias, "limit of 256 parts"),
    text("digits", 20_000, long_integer, "limit of 20000 digits"),
    text("width", 1 << 23, |width| format!("@g = external global i{width}"), "limit of 2^23 bits"),
    text("symbol-number", LAST_NUMBER, |number| format!("@{number} = global i8 0"), NUMBER),
    text(
        "value-number",
        LAST_NUMBER,
        |number| format!("define void @f(i8 %{number}) {{ ret void }}"),
        NUMBER,
    ),
    text("node-number", LAST_NUMBER, |number| format!("!{number} = !{{}}"), NUMBER),
    text(
        "group-number",
        LAST_NUMBER,
        |number| format!("attributes #{number} = {{ cold }}"),
        NUMBER,
    ),
    text("splat-lanes", 1 << 16, splat, "limit of 2^16 lanes"),
    bitcode("type-depth.bc", 256, deep_type, LEVELS),
    bitcode("struct-depth.bc", 256, deep_structs, LEVELS),
    bitcode("constant-depth.bc", 256, deep_constant, LEVELS),
    bitcode("type-parts.bc", 1 << 22, wide_type, "limit of 2^22 parts"),
    // The file has between 1 and 2 KiB.
    bitcode("constant-parts.bc", 19, doubled_constant, "limit of 1,024 parts for each byte"),
];

pub(super) fn jobs() -> impl Iterator<Item = Job> {
    let job = |limit: &'static Limit| Job::new(limit.name.into(), |pareir| limit.check(pareir));
    LIMITS.iter().map(job).chain([Job::new("text-size".into(), text_size)])
}

impl Limit {
    fn check(&self, pareir: &Pareir) -> Result<String> {
        let scratch = project::scratch_dir()?;
        let within = self.write(scratch.path(), self.most)?;
        let (output, _) = capped(pareir, SECONDS, &within, &scratch.path().join("read.bc"), &[])?;
        ensure!(output.status.success(), "at the limit: {}", process::describe_failure(&output));
        refuses(pareir, &self.write(scratch.path(), self.most + 1)?, self.message)
    }

    fn write(&self, dir: &Path, size: u64) -> Result<PathBuf> {
        let text = dir.join("in.ll");
        let bitcode = dir.join("in.bc");
        fs::write(&text, (self.text)(size))?;
        if !self.is_bitcode {
            return Ok(text);
        }
        let sh = Shell::new()?;
        let opt = Llvm::CURRENT.tool("opt")?;
        process::run(cmd!(sh, "{opt} -passes=instsimplify {text} -o {bitcode}"))?;
        Ok(bitcode)
    }
}

fn text_size(pareir: &Pareir) -> Result<String> {
    let scratch = project::scratch_dir()?;
    let sparse = scratch.path().join("in.ll");
    File::create(&sparse)?.set_len(4 << 30)?;
    refuses(pareir, &sparse, "limit of 4 GiB")
}

fn refuses(pareir: &Pareir, input: &Path, message: &str) -> Result<String> {
    let file = input.with_file_name("out.bc");
    let (output, seconds) = capped(pareir, SECONDS, input, &file, &[])?;
    ensure!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains(message),
        "expected status 1 and `{message}`, but got {}",
        process::describe_failure(&output)
    );
    ensure!(!file.exists(), "the refusal left an output file");
    Ok(format!("refused in {seconds:.2} s of CPU"))
}

fn nest(open: &str, core: &str, close: &str, depth: u64) -> String {
    format!("{}{core}{}", open.repeat(depth as usize), close.repeat(depth as usize))
}

fn deep_type(levels: u64) -> String {
    format!("@g = external global {}", nest("[1 x ", "i8", "]", levels - 1))
}

fn deep_structs(levels: u64) -> String {
    let links = (1..levels).map(|at| format!("%t{at} = type {{ %t{} }}\n", at + 1));
    format!("{}%t{levels} = type {{}}\n@g = external global %t1", String::from_iter(links))
}

fn deep_constant(levels: u64) -> String {
    let address = "ptrtoint (ptr @g to i64)";
    let sum = nest(&format!("add (i64 {address}, i64 "), address, ")", levels - 1);
    format!("@g = global i64 {sum}")
}

fn long_integer(digits: u64) -> String {
    format!("@g = global i100000 {}", "9".repeat(digits as usize))
}

fn splat(lanes: u64) -> String {
    format!("@g = global <{lanes} x ptr> splat (ptr @g)")
}

fn wide_alias(parts: u64) -> String {
    format!("%t = type [1 x {{ {} }}]", vec!["i8"; parts as usize - 2].join(", "))
}

/// LLVM does not expand aliases, so each can hold the one before twice. `%tN` has 2^N - 2 parts.
fn wide_type(parts: u64) -> String {
    let last = parts.ilog2();
    let link = |at| format!("%t{} = type [1 x {{ %t{at}, %t{at} }}]\n", at + 1);
    let rest = ", i8".repeat((parts + 1 - (1 << last)) as usize);
    let links = String::from_iter((2..last).map(link));
    format!("%t2 = type [1 x i8]\n{links}@g = external global {{ %t{last}{rest} }}")
}

/// LLVM folds this into a constant that holds another one twice, `times` over.
fn doubled_constant(times: u64) -> String {
    let ty = |level| nest("[2 x ", "ptr", "]", level);
    let mut text = format!("define {} @f() {{\n%c0 = freeze ptr @f\n", ty(times));
    for at in 0..times {
        let whole = ty(at + 1);
        let half = ty(at);
        let next = at + 1;
        text += &format!("%h{at} = insertvalue {whole} poison, {half} %c{at}, 0\n");
        text += &format!("%c{next} = insertvalue {whole} %h{at}, {half} %c{at}, 1\n");
    }
    text + &format!("ret {} %c{times}\n}}", ty(times))
}
