//! Makes a loop with two induction phis, a test at the top, the bottom or both, and maybe a guard.

use fastrand::Rng;

pub(super) const BITS: u32 = 5;

/// Often near a place where numbers wrap.
pub(super) fn number(random: &mut Rng) -> u64 {
    let near_edge = (16 * random.u64(1..3) + random.u64(0..5) - 2) % 32;
    if random.bool() { near_edge } else { random.u64(0..32) }
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn invariant(random: &mut Rng) -> String {
    if random.u8(..3) == 0 {
        number(random).to_string()
    } else {
        pick(random, &["%a", "%b", "%b", "%c"]).into()
    }
}

fn arithmetic(random: &mut Rng, ops: &[&str], left: &str) -> String {
    let op = pick(random, ops);
    let flags = pick(random, &["", "", "nsw", "nuw", "nuw nsw"]);
    let amount = match random.u8(..6) {
        0 if op != "shl" => invariant(random),
        1 | 2 if op != "shl" => pick(random, &["-1", "-1", "-2", "-3", "-16"]).into(),
        _ => pick(random, &["1", "1", "1", "2", "3", "4"]).into(),
    };
    format!("{op} {flags} i5 {left}, {amount}")
}

fn compare(random: &mut Rng, name: &str, left: &str, right: &str) -> String {
    let all = ["eq", "ne", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
    let predicate = pick(random, &all);
    let (left, right) = if random.bool() { (left, right) } else { (right, left) };
    match random.u8(..8) {
        0 => {
            let cast = pick(random, &["zext", "sext"]);
            format!(
                "{name}.l = {cast} i5 {left} to i9\n{name}.r = {cast} i5 {right} to i9
                {name} = icmp {predicate} i9 {name}.l, {name}.r"
            )
        }
        1 => format!(
            "{name}.flag = icmp {predicate} i5 {left}, {right}\n{name}.wide = zext i1 {name}.flag to i9
            {name} = icmp {} i9 {name}.wide, 0",
            pick(random, &["eq", "ne"])
        ),
        _ => format!("{name} = icmp {predicate} i5 {left}, {right}"),
    }
}

fn branch(random: &mut Rng, name: &str, tested: &[&str], stay: &str) -> String {
    let left = pick(random, tested);
    let right = invariant(random);
    let (then, otherwise) = if random.bool() { (stay, "%exit") } else { ("%exit", stay) };
    format!(
        "{}\nbr i1 {name}, label {then}, label {otherwise}",
        compare(random, name, left, &right)
    )
}

/// Operations on the recurrences, and extensions of them.
fn uses(random: &mut Rng, name: &str) -> String {
    let source = pick(random, &["%i", "%i.next", "%j", "%k"]);
    let derived = match random.u8(..5) {
        0 => format!(
            "{} i5 {source}, {}",
            pick(random, &["and", "or", "xor", "udiv"]),
            random.u8(1..32)
        ),
        1 => format!("{} i5 {source}, %j", pick(random, &["add", "sub nsw", "mul"])),
        _ => arithmetic(random, &["add", "add", "sub", "mul", "shl"], source),
    };
    let casts = ["zext", "sext", "zext nneg"];
    format!(
        "{name} = {derived}
        {name}.1 = {} i5 {name} to i9
        {name}.2 = {} i5 {source} to i9
        {name}.3 = trunc i9 {name}.1 to i3
        {name}.4 = icmp {} i5 {name}, %c
        {name}.5 = select i1 {name}.4, i5 {name}, i5 %c",
        pick(random, &casts),
        pick(random, &casts),
        pick(random, &["ult", "uge", "sgt", "sle"]),
    )
}

pub(super) fn function(random: &mut Rng) -> String {
    let start = if random.bool() { "%a".into() } else { invariant(random) };
    let tested = ["%i", "%i", "%i.next", "%i.next", "%k"];
    let shape = random.u8(..5);
    let mut end = |is_tested: bool, name, tested: &[&str], to| {
        if is_tested { branch(random, name, tested, to) } else { format!("br label {to}") }
    };
    let guard = end(shape.is_multiple_of(2), "%guard", &[&start], "%top");
    let top = end(shape <= 2, "%first", &tested, "%bottom");
    let bottom = end(shape >= 2, "%second", &tested, "%top");
    format!(
        "define void @f(i5 %a, i5 %b, i5 %c) {{
        entry:\n{guard}
        top:
        %i = phi i5 [{start}, %entry], [%i.next, %bottom]
        %j = phi i5 [{}, %entry], [%j.next, %bottom]
        %i.next = {}\n%k = {}\n{}\n{top}
        bottom:\n{}\n%j.next = {}\n{bottom}
        exit:\nret void\n}}",
        invariant(random),
        arithmetic(random, &["add", "add", "sub"], "%i"),
        arithmetic(random, &["add", "sub"], "%i"),
        uses(random, "%x"),
        uses(random, "%y"),
        arithmetic(random, &["add", "sub"], "%j"),
    )
}
