//! What a body knows about a symbol.

use crate::{
    Align, Context, Facts, Function, Global, GlobalKind, Intrinsic, Label, Linkage, Name,
    Signature, Type, Variable, Visibility,
};

/// All that a function pass may read about a symbol. Bodies hold these by value, so a body is
/// its own complete cache key. Names of local variables and all initializers stay out: string
/// constants are renumbered by every edit, and Rust keeps line numbers in constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FactsData {
    pub name: Option<Name>,
    pub value_type: Type,
    /// The type of the symbol's address.
    pub pointer_type: Type,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub is_definition: bool,
    pub thread_local: bool,
    pub align: Option<Align>,
    pub kind: FactsKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FactsKind {
    Function {
        signature: Signature,
        intrinsic: Option<Intrinsic>,
        has_personality: bool,
    },
    Variable {
        constant: bool,
    },
    /// An alias or an ifunc, which may be the same object as any other symbol.
    Alias,
}

impl FactsData {
    /// A function that is only declared.
    pub fn declaration(cx: &Context, name: Name, signature: Signature, pointer_type: Type) -> Self {
        let intrinsic = Intrinsic::from_name(&cx[name]);
        Self {
            name: Some(name),
            value_type: cx[signature].ty,
            pointer_type,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            is_definition: false,
            thread_local: false,
            align: None,
            kind: FactsKind::Function { signature, intrinsic, has_personality: false },
        }
    }

    /// An external symbol `label` of this type, for a slot that has none in the module.
    pub fn to_declaration(&self, label: Label) -> Global {
        let kind = match self.signature() {
            Some(signature) => GlobalKind::Function(Function::declaration(signature)),
            None => GlobalKind::Variable(Variable::plain(None)),
        };
        Global::new(label, self.value_type, self.pointer_type, kind)
    }

    #[inline]
    pub fn signature(&self) -> Option<Signature> {
        match self.kind {
            FactsKind::Function { signature, .. } => Some(signature),
            _ => None,
        }
    }

    #[inline]
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        match self.kind {
            FactsKind::Function { intrinsic, .. } => intrinsic,
            _ => None,
        }
    }
}

impl Global {
    pub fn facts(&self, cx: &Context) -> Facts {
        let name = self.label.name();
        let kind = match &self.kind {
            GlobalKind::Function(function) => FactsKind::Function {
                signature: function.signature,
                intrinsic: name.and_then(|name| Intrinsic::from_name(&cx[name])),
                has_personality: function.personality.is_some(),
            },
            GlobalKind::Variable(variable) => FactsKind::Variable { constant: variable.constant },
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => FactsKind::Alias,
        };
        let is_function = matches!(kind, FactsKind::Function { .. });
        cx.intern(&FactsData {
            name: name.filter(|_| is_function || !self.linkage.is_local()),
            value_type: self.value_type,
            pointer_type: self.pointer_type,
            linkage: self.linkage,
            visibility: self.visibility,
            is_definition: self.is_definition(),
            thread_local: self.thread_local.is_some(),
            align: self.align,
            kind,
        })
    }
}
