//! Nested structured allocations. The same dice also spell them as `alloca` and `getelementptr`,
//! which LLVM can run without the help of `lower-structured`.

use std::fmt;

use super::dice::Dice;
use super::function::{Function, PARAMETERS, Traits};
use super::{Module, flow};

enum Type {
    Integer(usize),
    Struct(Vec<Type>),
    Array(usize, Box<Type>),
    Vector(usize, Box<Type>),
}

impl Type {
    fn any(dice: &mut Dice, depth: usize) -> Type {
        match dice.below(6) {
            _ if depth == 0 => Type::Integer(dice.pick(&[8, 16, 32, 64])),
            0 => Type::Vector(dice.pick(&[2, 4]), Box::new(Type::Integer(32))),
            1 | 2 => Type::Array(1 + dice.below(3), Box::new(Type::any(dice, depth - 1))),
            _ => {
                let depths: Vec<_> = (0..1 + dice.below(3)).map(|_| dice.below(depth)).collect();
                Type::Struct(depths.into_iter().map(|depth| Type::any(dice, depth)).collect())
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Integer(bits) => write!(f, "i{bits}"),
            Type::Struct(members) => {
                write!(
                    f,
                    "{{ {} }}",
                    Vec::from_iter(members.iter().map(Type::to_string)).join(", ")
                )
            }
            Type::Array(length, element) => write!(f, "[{length} x {element}]"),
            Type::Vector(length, element) => write!(f, "<{length} x {element}>"),
        }
    }
}

pub(super) fn add(module: &mut Module, is_structured: bool) {
    let depth = 1 + module.dice.below(4);
    let ty = Type::any(&mut module.dice, depth);
    let mut function = Function::new(module.dice.fork());
    let roots = [(); 2].map(|()| {
        let root = function.emit(&if is_structured {
            format!("call elementtype({ty}) ptr @llvm.structured.alloca.p0()")
        } else {
            format!("alloca {ty}")
        });
        function.emit(&format!("store {ty} zeroinitializer, ptr {root}"));
        root
    });
    let blocks = 1 + function.dice.below(5);
    flow::graph(&mut function, blocks, |function| {
        for _ in 0..1 + function.dice.below(4) {
            let mut addresses = roots.clone();
            addresses.rotate_left(function.dice.below(2));
            let member = descend(function, &ty, &mut addresses, is_structured);
            access(function, member, &addresses);
        }
    });
    function.return_live_values();
    module.define(&function.finish(&format!("i32 @.nested({PARAMETERS}) noinline")));
    module.exercise("@.nested", Traits::default());
}

/// Moves both addresses to the same member, with one GEP or a chain of them.
fn descend<'t>(
    function: &mut Function,
    mut ty: &'t Type,
    addresses: &mut [String; 2],
    is_structured: bool,
) -> &'t Type {
    while !matches!(ty, Type::Integer(_)) && !function.dice.one_in(8) {
        let base = ty;
        let mut indices = String::new();
        for _ in 0..1 + function.dice.below(3) {
            let Some((index, member)) = step(function, ty) else { break };
            indices += &format!(", {index}");
            ty = member;
        }
        for address in &mut *addresses {
            let step = if is_structured {
                let callee = "ptr (ptr, ...) @llvm.structured.gep.p0";
                format!("call {callee}(ptr elementtype({base}) {address}{indices})")
            } else {
                format!("getelementptr {base}, ptr {address}, i32 0{indices}")
            };
            *address = function.emit(&step);
        }
    }
    ty
}

fn step<'t>(function: &mut Function, ty: &'t Type) -> Option<(String, &'t Type)> {
    match ty {
        Type::Integer(_) => None,
        Type::Struct(members) => {
            let index = function.dice.below(members.len());
            Some((format!("i32 {index}"), &members[index]))
        }
        Type::Array(length, element) | Type::Vector(length, element) => {
            let index = if function.dice.one_in(10) {
                format!("i32 {}", function.emit(&format!("urem i32 `x`, {length}")))
            } else {
                function.expand(&format!("`i8|i32|i64` `0..{length}`"))
            };
            Some((index, element))
        }
    }
}

fn access(function: &mut Function, ty: &Type, [address, twin]: &[String; 2]) {
    let &Type::Integer(bits) = ty else {
        function.emit(&format!("load {ty}, ptr {twin}; store {ty} $, ptr {address}"));
        return;
    };
    let source = match function.dice.below(24) {
        0..12 => {
            function.emit("add i32 `x`, `k`");
            function.resize(32, bits);
            function.emit(&format!("store {ty} $, ptr {address}"));
            return;
        }
        12..15 => {
            function.emit(&format!("trunc i32 `x` to i1; select i1 $, ptr {address}, ptr {twin}"))
        }
        15 => function.emit(&format!("call ptr @opaque_pointer(ptr {address})")),
        _ => address.clone(),
    };
    function.emit(&format!("load {ty}, ptr {source}"));
    let value = function.resize(bits, 32);
    function.observe(&value);
    function.live.push(value);
}
