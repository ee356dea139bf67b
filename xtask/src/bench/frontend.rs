//! One large function as a frontend emits it, with every variable in memory.

use std::io::{self, Write};

use fastrand::Rng;

const HEADER: &str = "define i64 @f0(ptr %buffer, i64 %n) #0 {\nentry:";

/// A few variables, changed by a long run of conditions and fill loops.
pub(super) fn many_blocks(out: &mut dyn Write, blocks: u32, rng: &mut Rng) -> io::Result<()> {
    const VARIABLES: u32 = 8;
    writeln!(out, "{HEADER}\n  %k = alloca i64")?;
    for variable in 0..VARIABLES {
        writeln!(out, "  %x{variable} = alloca i64\n  store i64 %n, ptr %x{variable}")?;
    }
    for id in 0..blocks / 5 {
        let [read, written] = [(); 2].map(|()| format!("%x{}", rng.u32(..VARIABLES)));
        conditional_copy(out, id, &read, &written)?;
        fill_loop(out, id, &written, rng.u8(..))?;
    }
    writeln!(out, "  %result = load i64, ptr %x0\n  ret i64 %result\n}}")
}

/// Scalars and pairs, each used by a few neighbouring statements, so that blocks grow with them.
pub(super) fn many_allocas(out: &mut dyn Write, count: u32, rng: &mut Rng) -> io::Result<()> {
    let is_pair: Vec<bool> = (0..count).map(|_| rng.bool()).collect();
    writeln!(out, "{HEADER}")?;
    for (id, &is_pair) in is_pair.iter().enumerate() {
        writeln!(out, "  %x{id} = alloca {}", if is_pair { "{ i64, i64 }" } else { "i64" })?;
    }
    for (id, &is_pair) in (0..count).zip(&is_pair) {
        writeln!(out, "  store i64 %n, ptr %x{id}")?;
        if is_pair {
            writeln!(out, "  %second{id} = getelementptr inbounds i8, ptr %x{id}, i64 8")?;
            writeln!(out, "  store i64 {id}, ptr %second{id}")?;
        }
        let earlier = rng.u32(id.saturating_sub(4)..=id);
        let read = if is_pair && earlier == id { "second" } else { "x" };
        conditional_copy(out, id, &format!("%{read}{earlier}"), &format!("%x{id}"))?;
    }
    writeln!(out, "  %result = load i64, ptr %x{}\n  ret i64 %result\n}}", count - 1)
}

/// `if (read < id) written = read + 1;`
fn conditional_copy(out: &mut dyn Write, id: u32, read: &str, written: &str) -> io::Result<()> {
    writeln!(
        out,
        "  %read{id} = load i64, ptr {read}
  %small{id} = icmp ult i64 %read{id}, {id}
  br i1 %small{id}, label %then{id}, label %join{id}
then{id}:
  %more{id} = add i64 %read{id}, 1
  store i64 %more{id}, ptr {written}
  br label %join{id}
join{id}:"
    )
}

/// `for (k = 0; k < bound; k++) buffer[k] = byte;`
fn fill_loop(out: &mut dyn Write, id: u32, bound: &str, byte: u8) -> io::Result<()> {
    writeln!(
        out,
        "  store i64 0, ptr %k
  br label %test{id}
test{id}:
  %k{id} = load i64, ptr %k
  %bound{id} = load i64, ptr {bound}
  %again{id} = icmp ult i64 %k{id}, %bound{id}
  br i1 %again{id}, label %fill{id}, label %done{id}
fill{id}:
  %address{id} = getelementptr inbounds i8, ptr %buffer, i64 %k{id}
  store i8 {byte}, ptr %address{id}
  %next{id} = add nuw i64 %k{id}, 1
  store i64 %next{id}, ptr %k
  br label %test{id}
done{id}:"
    )
}
