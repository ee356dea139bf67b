//! Locals whose bytes are written as one type and read as another, in any control flow.

use super::function::{Function, PARAMETERS, Traits};
use super::{Module, flow};

/// Scalar types with their sizes. None has padding, so every byte stays defined.
const SCALARS: &[(&str, usize)] = &[
    ("i8", 1),
    ("i16", 2),
    ("i24", 3),
    ("i32", 4),
    ("float", 4),
    ("<4 x i8>", 4),
    ("i64", 8),
    ("ptr", 8),
    ("double", 8),
    ("<2 x i32>", 8),
    ("<4 x i16>", 8),
    ("<2 x float>", 8),
    ("<4 x i32>", 16),
    ("i128", 16),
];

const AGGREGATES: &[(&str, usize)] =
    &[("%pair", 8), ("[3 x i16]", 6), ("<{ i8, i32 }>", 5), ("{ ptr, i64 }", 16)];

const LAYOUTS: &[(&str, usize)] =
    &[("[16 x i8]", 16), ("{ i64, ptr }", 16), ("%row", 28), ("[6 x i64]", 48), ("<4 x i32>", 16)];

#[derive(Clone)]
struct Slot {
    address: String,
    size: usize,
}

pub(super) fn add(module: &mut Module) {
    let mut function = Function::new(module.dice.fork());
    let count = 1 + function.dice.below(3);
    let slots: Vec<_> = (0..count).map(|_| allocate(&mut function)).collect();
    let scalars: Vec<_> = (0..2).map(|_| function.emit("alloca i32")).collect();
    slots.iter().for_each(|slot| start_life(&mut function, slot));
    scalars.iter().for_each(|scalar| drop(function.emit(&format!("store i32 `x`, ptr {scalar}"))));

    let blocks = 1 + function.dice.below(6);
    flow::graph(&mut function, blocks, |function| {
        for _ in 0..1 + function.dice.below(3) {
            let [slot, other] = [(); 2].map(|()| &slots[function.dice.below(slots.len())]);
            use_slots(function, slot, other);
        }
        let either = scalars.join("|");
        function.compute(&format!("load i32, ptr `{either}`"));
        if function.dice.one_in(2) {
            function.emit(&format!("add i32 `x`, `k`; store i32 $, ptr `{either}`"));
        }
    });
    for slot in &slots {
        let size = slot.size;
        if function.dice.one_in(2) {
            copy(&mut function, "memcpy", "%p", &slot.address, size);
        }
    }
    function.return_live_values();
    module.define(&function.finish(&format!("i32 @.slots({PARAMETERS}) noinline")));
    module.exercise("@.slots", Traits::default());
}

fn allocate(function: &mut Function) -> Slot {
    let (layout, size) = function.dice.pick(LAYOUTS);
    Slot { address: function.emit(&format!("alloca {layout}, align `4|16`")), size }
}

fn start_life(function: &mut Function, Slot { address, size }: &Slot) {
    function.emit(&format!("call void @llvm.lifetime.start.p0(ptr {address})"));
    if function.dice.one_in(2) {
        fill(function, address, *size);
    } else {
        copy(function, "memcpy", address, "%p", *size);
    }
}

fn use_slots(function: &mut Function, slot: &Slot, other: &Slot) {
    let scalar @ (_, size) = function.dice.pick(SCALARS);
    let length = 1 + function.dice.below(slot.size.min(other.size));
    match function.dice.below(32) {
        0..9 => {
            let address = place(function, slot, size);
            store(function, scalar, &address);
        }
        9..18 => {
            let address = place(function, slot, size);
            load(function, scalar, &address);
        }
        18 | 19 => {
            let address = place(function, slot, length);
            fill(function, &address, length);
        }
        20..24 => {
            let to = place(function, slot, length);
            let from = place(function, other, length);
            let may_overlap = slot.address == other.address;
            copy(function, if may_overlap { "memmove" } else { "memcpy" }, &to, &from, length);
        }
        24 | 25 => {
            let (ty, size) = function.dice.pick(AGGREGATES);
            let to = place(function, slot, size);
            let from = place(function, other, size);
            function
                .emit(&format!("load {ty}, ptr {from}, align 1; store {ty} $, ptr {to}, align 1"));
        }
        26..29 => {
            let addresses = [slot, other].map(|slot| place(function, slot, size));
            let address = choose_between(function, &addresses);
            if function.dice.one_in(4) {
                store(function, scalar, &addresses[0]);
            }
            load(function, scalar, &address);
        }
        29 => copy_with_poison(function, scalar, slot, other),
        30 => {
            function.emit(&format!("call void @llvm.lifetime.end.p0(ptr {})", slot.address));
            start_life(function, slot);
        }
        _ => keep_in_memory(function, slot),
    }
}

/// An address in `slot` with room for `size` bytes, more often than not aligned.
fn place(function: &mut Function, slot: &Slot, size: usize) -> String {
    let offset = function.dice.below(slot.size - size + 1);
    let offset = if function.dice.one_in(4) { offset } else { offset / size * size };
    function.emit(&format!("getelementptr `inbounds|` i8, ptr {}, i64 {offset}", slot.address))
}

fn store(function: &mut Function, (ty, size): (&str, usize), address: &str) {
    function.emit("zext i32 `x` to i128; mul i128 $, 88817841970012523233890533447265625");
    function.resize(128, size * 8);
    let cast = if ty == "ptr" { "inttoptr" } else { "bitcast" };
    function.emit(&format!("{cast} i{} $ to {ty}; store {ty} $, ptr {address}, align 1", size * 8));
}

fn load(function: &mut Function, (ty, size): (&str, usize), address: &str) {
    let cast = if ty == "ptr" { "ptrtoint" } else { "bitcast" };
    function.emit(&format!("load {ty}, ptr {address}, align 1; {cast} {ty} $ to i{}", size * 8));
    if size > 8 {
        function.emit("lshr i128 $, 61; xor i128 $, $$");
    }
    function.resize(size * 8, 64);
    function.compute("call void @observe(i64 $); trunc i64 $ to i32");
}

fn fill(function: &mut Function, address: &str, length: usize) {
    function.emit(&format!(
        "trunc i32 `x` to i8;
         call void @llvm.memset.p0.i64(ptr {address}, i8 `$|0|-91`, i64 {length}, i1 false)"
    ));
}

fn copy(function: &mut Function, intrinsic: &str, to: &str, from: &str, length: usize) {
    function.emit(&format!(
        "call void @llvm.{intrinsic}.p0.p0.i64(ptr {to}, ptr {from}, i64 {length}, i1 false)"
    ));
}

/// Chooses one of two addresses, by a `select` or by a phi.
fn choose_between(function: &mut Function, [first, second]: &[String; 2]) -> String {
    function.emit("trunc i32 `x` to i1");
    if function.dice.one_in(2) {
        return function.emit(&format!("select i1 $, ptr {first}, ptr {second}"));
    }
    let from = function.block.clone();
    let detour = function.name();
    let join = function.name();
    function.emit(&format!("br i1 $, label {detour}, label {join}"));
    function.begin(&detour);
    function.emit(&format!("br label {join}"));
    function.begin(&join);
    function.emit(&format!("phi ptr [ {first}, {detour} ], [ {second}, {from} ]"))
}

/// The poison is overwritten in both slots, and must not have reached its neighbours.
fn copy_with_poison(function: &mut Function, scalar: (&str, usize), from: &Slot, to: &Slot) {
    let (ty, size) = scalar;
    let length = from.size.min(to.size);
    let offset = function.dice.below(length - size + 1);
    let addresses = [from, to].map(|slot| {
        function.emit(&format!("getelementptr i8, ptr {}, i64 {offset}", slot.address))
    });
    function.emit(&format!("store {ty} poison, ptr {}, align 1", addresses[0]));
    copy(function, "memmove", &to.address, &from.address, length);
    addresses.iter().for_each(|address| store(function, scalar, address));
}

fn keep_in_memory(function: &mut Function, Slot { address, size }: &Slot) {
    let template = match function.dice.below(4) {
        0 => format!("call void @observe_bytes(ptr {address}, i64 {size})"),
        1 => format!("store volatile i32 `x`, ptr {address}"),
        2 => {
            format!("and i32 `x`, 3; getelementptr i32, ptr {address}, i32 $; store i32 `x`, ptr $")
        }
        _ => format!(
            "and i32 `x`, 15; call void @llvm.memset.p0.i32(ptr {address}, i8 7, i32 $, i1 false)"
        ),
    };
    function.emit(&template);
}
