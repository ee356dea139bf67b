//! Modules whose shape makes a simple design quadratic, or far slower than `opt`.

use std::io::{self, Write};

use fastrand::Rng;

/// The function that the benchmark edits, in a module that has no other to offer.
const EDITED: &str = "define ptr @edited(ptr %p) #0 {
  %q = getelementptr i8, ptr %p, i64 8
  ret ptr %q
}";

pub(super) fn table_of_numbers(out: &mut dyn Write, count: u32, rng: &mut Rng) -> io::Result<()> {
    write!(out, "@table = constant [{count} x i32] [i32 1")?;
    for _ in 1..count {
        write!(out, ", i32 {}", rng.i32(..))?;
    }
    writeln!(out, "]\n{EDITED}")
}

/// One local has a piece for each store, and every copy covers all the pieces.
pub(super) fn copies_of_one_local(out: &mut dyn Write, stores: u32, _: &mut Rng) -> io::Result<()> {
    let bytes = 8 * stores;
    writeln!(out, "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)")?;
    writeln!(out, "define i32 @copies(i32 %x) #0 {{")?;
    writeln!(out, "  %a = alloca [{bytes} x i8]\n  %b = alloca [{bytes} x i8]")?;
    for index in 0..stores {
        writeln!(out, "  %g{index} = getelementptr i32, ptr %a, i64 {index}")?;
        writeln!(out, "  store i32 %x, ptr %g{index}")?;
        if index % 50 == 0 {
            writeln!(
                out,
                "  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 {bytes}, i1 false)"
            )?;
        }
    }
    writeln!(out, "  %r = load i32, ptr %b\n  ret i32 %r\n}}")
}

/// Each pair of functions gets an outlined function, and all of those have one hash of content.
pub(super) fn pairs_with_one_hash(out: &mut dyn Write, pairs: u32, _: &mut Rng) -> io::Result<()> {
    writeln!(out, "declare void @use(ptr, i32)")?;
    for pair in 0..pairs {
        writeln!(out, "@g{pair} = internal global i32 0")?;
        let calls = format!("  call void @use(ptr @g{pair}, i32 0)\n").repeat(6);
        for (member, ending) in ["ret void", "unreachable"].into_iter().enumerate() {
            writeln!(out, "define void @f{pair}.{member}() minsize section \"s{pair}\" {{")?;
            writeln!(out, "{calls}  {ending}\n}}")?;
        }
    }
    writeln!(out, "{EDITED}")
}
