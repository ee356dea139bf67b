//! What an instruction may do besides yielding a value.

use pareir_ir::{
    Access, AttrKind, AttrSet, AttrValue, Attribute, CallData, Code, Context, FactsData, Inst,
    Intrinsic, MemoryAccess, MemoryKind, Op, Signature, SignatureData,
};

bitflags::bitflags! {
    /// How memory may be touched.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Touch: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

impl Touch {
    pub fn of(access: MemoryAccess) -> Self {
        let mut touch = Self::empty();
        touch.set(Self::READ, access.reads());
        touch.set(Self::WRITE, access.writes());
        touch
    }

    pub fn access(self) -> MemoryAccess {
        match (self.contains(Self::READ), self.contains(Self::WRITE)) {
            (false, false) => MemoryAccess::None,
            (true, false) => MemoryAccess::Read,
            (false, true) => MemoryAccess::Write,
            (true, true) => MemoryAccess::ReadWrite,
        }
    }

    /// What `readnone`, `readonly` and `writeonly` allow, on a function or a parameter.
    pub fn allowed_by(cx: &Context, attributes: AttrSet) -> Self {
        cx[attributes].iter().fold(Self::all(), |touch, attribute| match attribute.kind() {
            Some(AttrKind::ReadNone) => Self::empty(),
            Some(AttrKind::ReadOnly) => touch & Self::READ,
            Some(AttrKind::WriteOnly) => touch & Self::WRITE,
            _ => touch,
        })
    }
}

/// The memory that an instruction may touch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// The memory that the instruction reaches through its own pointer operands.
    pub operands: Touch,
    /// Any other memory that the function can reach.
    pub elsewhere: Touch,
    /// Memory that no code of this module can reach.
    pub inaccessible: Touch,
}

impl Effects {
    pub const ANY: Self = Self::everywhere(Touch::all());

    pub fn of(cx: &Context, code: &Code, inst: Inst) -> Self {
        if is_memory_routine(cx, code, inst) {
            return if is_volatile_call(cx, code, inst) {
                Self::ANY
            } else {
                Self { operands: Touch::all(), ..Self::default() }
            };
        }
        Self::of_op(cx, code.inst(inst).op, code.callee(cx, inst).and_then(FactsData::signature))
    }

    pub(crate) fn of_op(cx: &Context, op: Op, callee: Option<Signature>) -> Self {
        let direct = |access: Access, operands| {
            if access.is_unordered() { Self { operands, ..Self::default() } } else { Self::ANY }
        };
        match op {
            Op::Load(access) => direct(access, Touch::READ),
            Op::Store(access) => direct(access, Touch::WRITE),
            Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::VaArg => Self::ANY,
            Op::CatchPad | Op::CatchRet => Self::ANY,
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                Self::of_call(cx, &cx[call], callee.map(|callee| &cx[callee]))
            }
            _ => Self::default(),
        }
    }

    pub fn anywhere(self) -> Touch {
        self.operands | self.elsewhere | self.inaccessible
    }

    const fn everywhere(touch: Touch) -> Self {
        Self { operands: touch, elsewhere: touch, inaccessible: touch }
    }

    fn of_call(cx: &Context, call: &CallData, callee: Option<&SignatureData>) -> Self {
        if !is_understood(cx, call, callee) {
            return Self::ANY;
        }
        let views = || callee.into_iter().chain([&call.signature]);
        let mut effects = views().fold(Self::ANY, |all, view| all.limited_by(cx, view.function));
        // The caller makes the copy, whatever the callee promises.
        if views().flat_map(|view| &view.params).any(|param| param.has(cx, AttrKind::ByVal)) {
            effects.operands |= Touch::READ;
        }
        effects
    }

    /// What is left of these effects in a function or a call with these `attributes`.
    pub fn limited_by(self, cx: &Context, attributes: AttrSet) -> Self {
        let mut allowed = Self::ANY;
        for attribute in &cx[attributes] {
            match attribute {
                Attribute::Known(_, AttrValue::Memory(memory)) => {
                    let of = |kind| Touch::of(memory.of(kind));
                    allowed = Self {
                        operands: of(MemoryKind::Argument),
                        elsewhere: Touch::of(memory.other) | of(MemoryKind::Errno),
                        inaccessible: of(MemoryKind::Inaccessible)
                            | of(MemoryKind::Target0)
                            | of(MemoryKind::Target1),
                    };
                }
                Attribute::Known(AttrKind::ArgMemOnly, _) => {
                    allowed.elsewhere = Touch::empty();
                    allowed.inaccessible = Touch::empty();
                }
                Attribute::Known(AttrKind::InaccessibleMemOnly, _) => {
                    allowed.elsewhere = Touch::empty();
                    allowed.operands = Touch::empty();
                }
                Attribute::Known(AttrKind::InaccessibleMemOrArgMemOnly, _) => {
                    allowed.elsewhere = Touch::empty();
                }
                _ => {}
            }
        }
        let touch = Touch::allowed_by(cx, attributes);
        Self {
            operands: self.operands & allowed.operands & touch,
            elsewhere: self.elsewhere & allowed.elsewhere & touch,
            inaccessible: self.inaccessible & allowed.inaccessible & touch,
        }
    }
}

/// Whether a call's attributes can be taken at their word. An operand bundle or an attribute that
/// we do not know may do what the others rule out.
pub fn is_understood(cx: &Context, call: &CallData, callee: Option<&SignatureData>) -> bool {
    let views = callee.into_iter().chain([&call.signature]);
    let mut sets = views.flat_map(|view| view.params.iter().chain([&view.function]));
    call.bundles.is_empty()
        && callee.is_none_or(|callee| callee.ty == call.signature.ty)
        && !sets.any(|set| set.has_unknown(cx))
}

/// Whether execution always goes on from `inst` to the next instruction or to a successor block.
pub fn always_continues(cx: &Context, code: &Code, inst: Inst) -> bool {
    match code.inst(inst).op {
        Op::Call(call) => {
            let callee = code
                .callee(cx, inst)
                .and_then(FactsData::signature)
                .map(|signature| &cx[signature]);
            let views = callee.into_iter().chain([&cx[call].signature]);
            let has = |kind| views.clone().any(|view| view.function.has(cx, kind));
            let is_named =
                code.intrinsic(cx, inst).is_some_and(|intrinsic| intrinsic != Intrinsic::Other);
            is_understood(cx, &cx[call], callee)
                && !is_volatile_call(cx, code, inst)
                && (is_named || has(AttrKind::NoUnwind) && has(AttrKind::WillReturn))
        }
        Op::Load(access) | Op::Store(access) => !access.volatile,
        Op::CmpXchg { access, .. } | Op::AtomicRmw(_, access) => !access.volatile,
        Op::Br | Op::Switch | Op::IndirectBr => true,
        op => !op.is_terminator() && !op.is_pad(),
    }
}

/// Whether `inst` is a `memset`, `memcpy` or `memmove` that is not plainly marked as not volatile.
pub fn is_volatile_call(cx: &Context, code: &Code, inst: Inst) -> bool {
    let flag = || cx.unsigned_value(code.arguments(cx, inst).last()?.as_const()?);
    is_memory_routine(cx, code, inst) && flag() != Some(0)
}

/// Whether `inst` is a `memset`, `memcpy` or `memmove`. These write through their first argument
/// and a copy reads through its second, however they are declared.
pub fn is_memory_routine(cx: &Context, code: &Code, inst: Inst) -> bool {
    use Intrinsic::*;
    let has_no_bundles = code.inst(inst).op.call().is_some_and(|call| cx[call].bundles.is_empty());
    has_no_bundles
        && matches!(
            code.intrinsic(cx, inst),
            Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline)
        )
}
