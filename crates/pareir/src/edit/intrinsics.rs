//! The intrinsics that a pass may declare. LLVM rejects a module in which one has the wrong type,
//! so only those are allowed whose type is known here.

use pareir_ir::{Context, FunctionType, Global, Type, TypeData};

use super::Attempt;

#[derive(Clone, Copy)]
enum Shape {
    /// `void ()`
    Nothing,
    /// This many operands and the result, all of one integer type.
    Integers(usize),
    Floats(usize),
    /// `void (ptr, ptr, iN, i1)`
    Transfer,
    /// `void (ptr, i8, iN, i1)`
    Fill,
}

const SHAPES: &[(&[&str], Shape)] = &[
    (&["trap", "debugtrap", "donothing"], Shape::Nothing),
    (&["ctpop", "bitreverse"], Shape::Integers(1)),
    (&["smin", "smax", "umin", "umax"], Shape::Integers(2)),
    (&["sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"], Shape::Integers(2)),
    (&["fshl", "fshr"], Shape::Integers(3)),
    (&["sqrt", "fabs", "floor", "ceil", "trunc", "round"], Shape::Floats(1)),
    (&["minnum", "maxnum", "copysign"], Shape::Floats(2)),
    (&["fma"], Shape::Floats(3)),
    (&["memcpy", "memmove"], Shape::Transfer),
    (&["memset"], Shape::Fill),
];

/// Checks a `declaration` that the module does not have.
pub(super) fn check_new(cx: &Context, declaration: &Global) -> Attempt {
    let Some(function) = cx.function_type(declaration.value_type) else { return Ok(()) };
    let name = declaration.label.text(cx);
    let Some(name) = name.strip_prefix("llvm.") else {
        let is_special = |ty: &Type| [Type::METADATA, Type::TOKEN].contains(ty);
        if function.params.iter().chain([&function.result]).any(is_special) {
            return Err("only an intrinsic can take `metadata` or a `token`".into());
        }
        return Ok(());
    };
    let is_it = |&(stems, shape): &(&[&str], Shape)| {
        let suffix = suffix(cx, function, shape).filter(|_| !function.variadic);
        suffix.is_some_and(|suffix| {
            name.strip_suffix(&suffix).is_some_and(|stem| stems.contains(&stem))
        })
    };
    if SHAPES.iter().any(is_it) {
        return Ok(());
    }
    Err("pareir knows no intrinsic of that name and type, and the module declares none".into())
}

/// What ends the name of an intrinsic of this shape, if `function` has it.
fn suffix(cx: &Context, function: &FunctionType, shape: Shape) -> Option<String> {
    let integer = |ty: Type| Some(format!(".i{}", cx.int_bits(ty)?));
    let pointer = |ty: Type| {
        let TypeData::Pointer { pointee: pointee @ (None | Some(Type::I8)), space } = cx[ty] else {
            return None;
        };
        Some(format!(".p{space}{}", if pointee.is_some() { "i8" } else { "" }))
    };
    let is_uniform = |count| function.params[..] == vec![function.result; count];
    match (shape, function.result, &function.params[..]) {
        (Shape::Nothing, Type::VOID, []) => Some(String::new()),
        (Shape::Integers(count), ty, _) if is_uniform(count) => integer(ty),
        (Shape::Floats(count), Type::FLOAT, _) if is_uniform(count) => Some(".f32".into()),
        (Shape::Floats(count), Type::DOUBLE, _) if is_uniform(count) => Some(".f64".into()),
        (Shape::Transfer, Type::VOID, &[to, from, length, Type::I1]) => {
            Some(pointer(to)? + &pointer(from)? + &integer(length)?)
        }
        (Shape::Fill, Type::VOID, &[to, Type::I8, length, Type::I1]) => {
            Some(pointer(to)? + &integer(length)?)
        }
        _ => None,
    }
}
