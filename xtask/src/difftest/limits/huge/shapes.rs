//! The huge modules. Their blocks use a local variable and addresses, so that passes have work.

use std::io::{Result, Write};

pub(super) struct Shape {
    pub(super) name: &'static str,
    /// The size of the shape, in blocks, cases or nodes.
    pub(super) size: u32,
    pub(super) write: fn(&mut dyn Write, u32) -> Result<()>,
}

pub(super) const SHAPES: &[Shape] = &[
    Shape { name: "chain", size: 100_000, write: chain },
    Shape { name: "diamonds", size: 100_000, write: diamonds },
    Shape { name: "exits", size: 100_000, write: exits },
    Shape { name: "back-edges", size: 100_000, write: back_edges },
    Shape { name: "loops", size: 100_000, write: loops },
    Shape { name: "nested-loops", size: 100_000, write: nested_loops },
    Shape { name: "switch", size: 100_000, write: switch },
    Shape { name: "tuples", size: 1_000_000, write: tuples },
    Shape { name: "scopes", size: 1_000_000, write: scopes },
];

const TARGET: &str = "target triple = \"x86_64-unknown-linux-gnu\"";

/// `block` writes what follows the label `bN`. The label after the last one starts the exit.
fn function(
    out: &mut dyn Write,
    count: u32,
    mut block: impl FnMut(&mut dyn Write, u32) -> Result<()>,
) -> Result<()> {
    writeln!(out, "{TARGET}\ndefine i32 @f(ptr %p, i64 %n, i32 %x) optsize {{")?;
    writeln!(out, "entry:\n%v = alloca i32\nstore i32 %x, ptr %v\nbr label %b0")?;
    for at in 0..count {
        writeln!(out, "b{at}:")?;
        block(out, at)?;
    }
    writeln!(out, "b{count}:\n%result = load i32, ptr %v\nret i32 %result\n}}")
}

/// Changes the variable, stores it, and leaves a condition in `%cN`.
fn work(out: &mut dyn Write, at: u32) -> Result<()> {
    writeln!(
        out,
        "%l{at} = load i32, ptr %v
        %a{at} = add i32 %l{at}, {at}
        store i32 %a{at}, ptr %v
        %g{at} = getelementptr [8 x i32], ptr %p, i64 %n, i64 {}
        store i32 %a{at}, ptr %g{at}
        %c{at} = icmp eq i32 %a{at}, %x",
        at % 8
    )
}

/// Each block goes on to the next, or to the one that `other` gives.
fn branching(out: &mut dyn Write, blocks: u32, other: impl Fn(u32) -> Option<u32>) -> Result<()> {
    function(out, blocks, |out, at| {
        work(out, at)?;
        match other(at) {
            Some(other) => writeln!(out, "br i1 %c{at}, label %b{other}, label %b{}", at + 1),
            None => writeln!(out, "br label %b{}", at + 1),
        }
    })
}

fn chain(out: &mut dyn Write, blocks: u32) -> Result<()> {
    branching(out, blocks, |_| None)
}

fn diamonds(out: &mut dyn Write, blocks: u32) -> Result<()> {
    branching(out, blocks, |at| (at % 2 == 0).then_some(at + 2))
}

fn exits(out: &mut dyn Write, blocks: u32) -> Result<()> {
    branching(out, blocks, |_| Some(blocks))
}

fn back_edges(out: &mut dyn Write, blocks: u32) -> Result<()> {
    branching(out, blocks, |_| Some(0))
}

fn nested_loops(out: &mut dyn Write, blocks: u32) -> Result<()> {
    branching(out, blocks, |at| (at >= blocks / 2).then(|| blocks - 1 - at))
}

/// One after another, each of which fills memory.
fn loops(out: &mut dyn Write, blocks: u32) -> Result<()> {
    function(out, blocks / 2, |out, at| {
        writeln!(
            out,
            "br label %loop{at}
            loop{at}:
            %i{at} = phi i64 [ 0, %b{at} ], [ %j{at}, %loop{at} ]
            %g{at} = getelementptr inbounds i32, ptr %p, i64 %i{at}
            store i32 0, ptr %g{at}
            %j{at} = add nuw i64 %i{at}, 1
            %c{at} = icmp eq i64 %j{at}, %n
            br i1 %c{at}, label %b{}, label %loop{at}",
            at + 1
        )
    })
}

/// A third of the cases go straight to the phi, and a third through a block that is empty.
fn switch(out: &mut dyn Write, cases: u32) -> Result<()> {
    function(out, 1, |out, _| {
        writeln!(out, "switch i32 %x, label %b1 [")?;
        for at in 0..cases {
            match at % 3 {
                0 => writeln!(out, "i32 {at}, label %join")?,
                _ => writeln!(out, "i32 {at}, label %case{at}")?,
            }
        }
        writeln!(out, "]")?;
        for at in (0..cases).filter(|at| at % 3 != 0) {
            writeln!(out, "case{at}:")?;
            if at % 3 == 1 {
                work(out, at)?;
            }
            writeln!(out, "br label %join")?;
        }
        write!(out, "join:\n%phi = phi i32 [ 0, %b0 ]")?;
        for at in 1..cases {
            match at % 3 {
                0 => writeln!(out, ", [ 0, %b0 ]")?,
                _ => writeln!(out, ", [ {}, %case{at} ]", at % 16)?,
            }
        }
        writeln!(out, "store i32 %phi, ptr %p\nbr label %b1")
    })
}

/// Two functions that merge, each with two blocks that do.
fn twins(out: &mut dyn Write, own: [&str; 2], attachments: [[&str; 2]; 2]) -> Result<()> {
    writeln!(out, "{TARGET}")?;
    for (index, (own, [first, second])) in own.iter().zip(attachments).enumerate() {
        writeln!(
            out,
            "define void @f{index}(ptr %p, i64 %n, i1 %c) unnamed_addr optsize {own} {{
              br i1 %c, label %a, label %b
            a:
              %g = getelementptr i32, ptr %p, i64 %n, {first}
              store i32 0, ptr %g, {first}
              ret void, {first}
            b:
              %h = getelementptr i32, ptr %p, i64 %n, {second}
              store i32 0, ptr %h, {second}
              ret void, {second}
            }}"
        )?;
    }
    Ok(())
}

/// Passes see the content of these.
fn tuples(out: &mut dyn Write, nodes: u32) -> Result<()> {
    twins(out, ["", ""], [["!chain !0"; 2]; 2])?;
    (1..nodes).try_for_each(|at| writeln!(out, "!{} = !{{!{at}}}", at - 1))?;
    writeln!(out, "!{} = !{{}}", nodes - 1)
}

/// Merging two locations looks for the scope that they share.
fn scopes(out: &mut dyn Write, nodes: u32) -> Result<()> {
    twins(out, ["!dbg !3", "!dbg !4"], [["!dbg !5", "!dbg !6"], ["!dbg !7"; 2]])?;
    writeln!(
        out,
        "!llvm.dbg.cu = !{{!0}}
        !llvm.module.flags = !{{!2}}
        !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
        !1 = !DIFile(filename: \"f.c\", directory: \"\")
        !2 = !{{i32 2, !\"Debug Info Version\", i32 3}}
        !3 = distinct !DISubprogram(file: !1, spFlags: DISPFlagDefinition, unit: !0)
        !4 = distinct !DISubprogram(file: !1, spFlags: DISPFlagDefinition, unit: !0)
        !5 = !DILocation(line: 1, scope: !8)
        !6 = !DILocation(line: 2, scope: !{})
        !7 = !DILocation(line: 3, scope: !4)",
        nodes / 2
    )?;
    for at in 8..nodes + 8 {
        let outer = if at == nodes + 7 { 3 } else { at + 1 };
        writeln!(out, "!{at} = distinct !DILexicalBlock(scope: !{outer})")?;
    }
    Ok(())
}
