//! Seeded modules of any size, made of the statements that a C frontend would emit.

use std::fmt::Arguments;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use fastrand::Rng;

/// Writes a module of the given size.
pub(super) type Generator = fn(&mut dyn Write, u32, &mut Rng) -> io::Result<()>;

pub(super) fn write_file(path: &Path, write: Generator, size: u32, seed: u64) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    file.write_all(PROLOGUE.as_bytes())?;
    write(&mut file, size, &mut Rng::with_seed(seed))?;
    file.write_all(EPILOGUE.as_bytes())?;
    file.flush()
}

const PROLOGUE: &str = r#"source_filename = "generated"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%record = type { i64, [8 x i64], [4 x i64], [16 x i64] }

"#;

const EPILOGUE: &str = r#"
declare i32 @printf(ptr, ...)

attributes #0 = { nounwind uwtable }

!0 = !{!1, !1, i64 0}
!1 = !{!"long", !2, i64 0}
!2 = !{!"generated types"}
"#;

pub(super) fn many_functions(out: &mut dyn Write, count: u32, rng: &mut Rng) -> io::Result<()> {
    let strings = count.div_ceil(4);
    for index in 0..strings {
        let text: String = (0..rng.usize(4..40)).map(|_| rng.alphanumeric()).collect();
        let ty = format!("[{} x i8]", text.len() + 5);
        writeln!(out, r#"@.str.{index} = private unnamed_addr constant {ty} c"{text} %ld\00""#)?;
    }
    for index in 0..count {
        // Mostly short, with a tail of longer ones.
        let statements = if rng.u32(..100) == 0 { rng.u32(10..60) } else { rng.u32(1..5) };
        let mut body = Body::begin(out, rng, index)?;
        for _ in 0..statements {
            match body.rng.u32(..10) {
                0..3 => body.update_field()?,
                3..5 => body.sum_in_loop()?,
                5..7 => body.branch()?,
                7 => body.use_local_array()?,
                8 => body.call(count)?,
                _ => body.print(strings)?,
            }
        }
        body.end()?;
    }
    Ok(())
}

pub(super) fn identical_functions(
    out: &mut dyn Write,
    count: u32,
    rng: &mut Rng,
) -> io::Result<()> {
    for index in 0..count {
        let rng = &mut rng.clone();
        let mut body = Body::begin(out, rng, index)?;
        body.update_field()?;
        body.sum_in_loop()?;
        body.branch()?;
        body.end()?;
    }
    Ok(())
}

pub(super) fn identical_instructions(
    out: &mut dyn Write,
    count: u32,
    _: &mut Rng,
) -> io::Result<()> {
    writeln!(out, "define void @repeats(ptr %p) #0 {{\n  %q = getelementptr i8, ptr %p, i64 8")?;
    for _ in 0..count {
        writeln!(out, "  store volatile i64 1, ptr %q")?;
    }
    writeln!(out, "  ret void\n}}")
}

pub(super) fn one_large_function(out: &mut dyn Write, geps: u32, rng: &mut Rng) -> io::Result<()> {
    let mut body = Body::begin(out, rng, 0)?;
    while body.geps < geps {
        match body.rng.u32(..10) {
            0 => body.sum_in_loop()?,
            1 => body.branch()?,
            _ => body.update_field()?,
        }
    }
    body.end()
}

/// A function being written. Each statement ends in a block that dominates all later ones.
struct Body<'a> {
    out: &'a mut dyn Write,
    rng: &'a mut Rng,
    /// The integers that the next statement may use, the newest last.
    values: Vec<String>,
    block: String,
    names: u32,
    geps: u32,
}

/// Writes an instruction that has a result, and gives the result's name.
macro_rules! value {
    ($body:expr, $($text:tt)*) => { $body.value(format_args!($($text)*))? };
}

impl<'a> Body<'a> {
    fn begin(out: &'a mut dyn Write, rng: &'a mut Rng, index: u32) -> io::Result<Body<'a>> {
        writeln!(out, "\ndefine i64 @f{index}(ptr noundef %records, i64 %i, i64 %n) #0 {{")?;
        writeln!(out, "entry:\n  %local = alloca [{} x i64], align 8", rng.u32(4..32))?;
        let values = vec!["%i".to_owned(), "%n".to_owned()];
        Ok(Body { out, rng, values, block: "entry".to_owned(), names: 0, geps: 0 })
    }

    fn end(self) -> io::Result<()> {
        writeln!(self.out, "  ret i64 {}\n}}", self.values.last().expect("it has the arguments"))
    }

    /// `records[i].a[j] = records[i].b[k] op x`
    fn update_field(&mut self) -> io::Result<()> {
        let record = self.operand();
        let loaded = self.load_field(&record, None)?;
        let result = self.arithmetic(&loaded)?;
        let address = self.field_address(&record, None)?;
        writeln!(self.out, "  store i64 {result}, ptr {address}, align 8, !tbaa !0")?;
        self.values.push(result);
        Ok(())
    }

    /// `do sum += records[i].a[k] op x; while (++k < n)`
    fn sum_in_loop(&mut self) -> io::Result<()> {
        let [header, exit, counter, next, sum, total] =
            ["loop", "exit", "%k", "%next", "%sum", "%total"].map(|prefix| self.name(prefix));
        let before = self.block.clone();
        let record = self.operand();
        let bound = self.operand();
        writeln!(self.out, "  br label %{header}")?;
        self.start_block(&header)?;
        writeln!(self.out, "  {counter} = phi i64 [ 0, %{before} ], [ {next}, %{header} ]")?;
        writeln!(self.out, "  {sum} = phi i64 [ 0, %{before} ], [ {total}, %{header} ]")?;
        let loaded = self.load_field(&record, Some(&counter))?;
        let term = self.arithmetic(&loaded)?;
        writeln!(self.out, "  {total} = add i64 {sum}, {term}")?;
        writeln!(self.out, "  {next} = add nuw nsw i64 {counter}, 1")?;
        let again = value!(self, "icmp slt i64 {next}, {bound}");
        writeln!(self.out, "  br i1 {again}, label %{header}, label %{exit}")?;
        self.values.push(total);
        self.start_block(&exit)
    }

    /// `x < c ? records[i].a[j] : records[i].b[k]`
    fn branch(&mut self) -> io::Result<()> {
        let [then, otherwise, join] = ["then", "else", "join"].map(|prefix| self.name(prefix));
        let record = self.operand();
        let tested = self.operand();
        let limit = self.rng.u32(..1000);
        let predicate = self.choose(&["eq", "ne", "ult", "sgt"]);
        let condition = value!(self, "icmp {predicate} i64 {tested}, {limit}");
        writeln!(self.out, "  br i1 {condition}, label %{then}, label %{otherwise}")?;
        let mut incoming = Vec::new();
        for arm in [then, otherwise] {
            self.start_block(&arm)?;
            incoming.push(format!("[ {}, %{arm} ]", self.load_field(&record, None)?));
            writeln!(self.out, "  br label %{join}")?;
        }
        self.start_block(&join)?;
        let result = value!(self, "phi i64 {}", incoming.join(", "));
        self.values.push(result);
        Ok(())
    }

    /// `local[c] = x; y = local[c]`
    fn use_local_array(&mut self) -> io::Result<()> {
        let slot = self.rng.u32(..4);
        let stored = self.operand();
        let address = self.gep(format_args!("i64, ptr %local, i64 {slot}"))?;
        writeln!(self.out, "  store i64 {stored}, ptr {address}, align 8")?;
        let result = value!(self, "load i64, ptr {address}, align 8");
        self.values.push(result);
        Ok(())
    }

    fn call(&mut self, functions: u32) -> io::Result<()> {
        let callee = self.rng.u32(..functions);
        let first = self.operand();
        let second = self.operand();
        let result = value!(self, "call i64 @f{callee}(ptr %records, i64 {first}, i64 {second})");
        self.values.push(result);
        Ok(())
    }

    fn print(&mut self, strings: u32) -> io::Result<()> {
        let string = self.rng.u32(..strings);
        let printed = self.operand();
        value!(self, "call i32 (ptr, ...) @printf(ptr @.str.{string}, i64 {printed})");
        Ok(())
    }

    fn load_field(&mut self, record: &str, element: Option<&str>) -> io::Result<String> {
        let address = self.field_address(record, element)?;
        Ok(value!(self, "load i64, ptr {address}, align 8, !tbaa !0"))
    }

    /// `&records[record].field[element]`, with a random element if none is given.
    fn field_address(&mut self, record: &str, element: Option<&str>) -> io::Result<String> {
        let element = match element {
            Some(element) => element.to_owned(),
            None if self.rng.bool() => self.operand(),
            None => self.rng.u32(..4).to_string(),
        };
        let (field, length) = self.choose(&[(1, 8), (2, 4), (3, 16)]);
        let records = format!("%record, ptr %records, i64 {record}");
        // Spelled as one GEP, as a frontend's chain, or with the optimizer's byte offsets.
        match self.rng.u32(..3) {
            0 => self.gep(format_args!("{records}, i32 {field}, i64 {element}")),
            1 => {
                let array = self.gep(format_args!("{records}, i32 {field}"))?;
                self.gep(format_args!("[{length} x i64], ptr {array}, i64 0, i64 {element}"))
            }
            _ => {
                let start = self.gep(format_args!("{records}"))?;
                let offset = [0, 8, 72, 104][field];
                let array = self.gep(format_args!("i8, ptr {start}, i64 {offset}"))?;
                self.gep(format_args!("i64, ptr {array}, i64 {element}"))
            }
        }
    }

    fn gep(&mut self, operands: Arguments<'_>) -> io::Result<String> {
        self.geps += 1;
        Ok(value!(self, "getelementptr inbounds {operands}"))
    }

    fn arithmetic(&mut self, left: &str) -> io::Result<String> {
        let operator = self.choose(&["add nsw", "sub", "mul", "xor", "and", "or"]);
        let right = if self.rng.bool() { self.operand() } else { self.rng.u16(..).to_string() };
        Ok(value!(self, "{operator} i64 {left}, {right}"))
    }

    /// An argument, so that some addresses recur all through the function, or a recent value.
    fn operand(&mut self) -> String {
        let count = self.values.len();
        let range = if self.rng.u32(..3) == 0 { 0..2 } else { count.saturating_sub(6)..count };
        self.values[self.rng.usize(range)].clone()
    }

    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn value(&mut self, instruction: Arguments<'_>) -> io::Result<String> {
        let name = self.name("%v");
        writeln!(self.out, "  {name} = {instruction}")?;
        Ok(name)
    }

    fn start_block(&mut self, label: &str) -> io::Result<()> {
        label.clone_into(&mut self.block);
        writeln!(self.out, "\n{label}:")
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }
}
