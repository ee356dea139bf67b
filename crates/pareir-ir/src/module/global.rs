//! Symbols: functions, variables, aliases and ifuncs.

use std::sync::Arc;

use la_arena::Idx;

use crate::{
    Align, AttrSet, Bindings, Body, Const, Context, Label, Metadata, Name, Signature, Type,
};

pub type GlobalId = Idx<Global>;

#[derive(Clone, Debug)]
pub struct Global {
    pub label: Label,
    pub value_type: Type,
    /// The type of the symbol's address.
    pub pointer_type: Type,
    pub linkage: Linkage,
    pub dso_local: bool,
    pub visibility: Visibility,
    pub dll_storage: Option<DllStorage>,
    pub thread_local: Option<ThreadLocal>,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub section: Option<Name>,
    pub partition: Option<Name>,
    pub comdat: Option<Name>,
    pub align: Option<Align>,
    pub attachments: Box<[(Name, Metadata)]>,
    pub kind: GlobalKind,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Function(Function),
    Variable(Variable),
    Alias(Const),
    IFunc(Const),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub signature: Signature,
    /// `prefalign`: unlike [`Global::align`], it promises nothing about the address.
    pub preferred_align: Option<Align>,
    pub gc: Option<Name>,
    pub prefix: Option<Const>,
    pub prologue: Option<Const>,
    pub personality: Option<Const>,
    /// `None` only for a declaration, or while a reader has yet to get to the body.
    pub definition: Option<Definition>,
    pub is_declaration: bool,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub body: Arc<Body>,
    pub bindings: Arc<Bindings>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub constant: bool,
    pub externally_initialized: bool,
    pub initializer: Option<Const>,
    pub code_model: Option<Name>,
    pub sanitizers: Box<[SanitizerMark]>,
    pub attributes: AttrSet,
}

impl Function {
    pub fn declaration(signature: Signature) -> Self {
        Self {
            signature,
            preferred_align: None,
            gc: None,
            prefix: None,
            prologue: None,
            personality: None,
            definition: None,
            is_declaration: true,
        }
    }
}

impl Variable {
    /// One that can be written to, and has no other properties.
    pub fn plain(initializer: Option<Const>) -> Self {
        Self {
            constant: false,
            externally_initialized: false,
            initializer,
            code_model: None,
            sanitizers: Box::default(),
            attributes: AttrSet::EMPTY,
        }
    }
}

impl Global {
    /// An external symbol with no other properties.
    pub fn new(label: Label, value_type: Type, pointer_type: Type, kind: GlobalKind) -> Self {
        Self {
            label,
            value_type,
            pointer_type,
            linkage: Linkage::External,
            dso_local: false,
            visibility: Visibility::Default,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            section: None,
            partition: None,
            comdat: None,
            align: None,
            attachments: Box::default(),
            kind,
        }
    }

    /// `linkage` is internal or private.
    pub fn make_local(&mut self, linkage: Linkage) {
        self.linkage = linkage;
        self.visibility = Visibility::Default;
        self.dll_storage = None;
        self.dso_local = true;
    }

    /// The first metadata of one `kind`, such as `dbg`.
    pub fn attachment(&self, cx: &Context, kind: &[u8]) -> Option<Metadata> {
        self.attachments.iter().find(|&&(found, _)| &cx[found] == kind).map(|&(_, node)| node)
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn function_mut(&mut self) -> Option<&mut Function> {
        match &mut self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn definition(&self) -> Option<&Definition> {
        self.function()?.definition.as_ref()
    }

    pub fn definition_mut(&mut self) -> Option<&mut Definition> {
        self.function_mut()?.definition.as_mut()
    }

    pub fn is_definition(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(function) => !function.is_declaration,
            GlobalKind::Variable(variable) => variable.initializer.is_some(),
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => true,
        }
    }
}

keywords! {
    pub enum Linkage {
        External = b"external" => 0,
        Private = b"private" => 9,
        Internal = b"internal" => 3,
        AvailableExternally = b"available_externally" => 12,
        LinkOnce = b"linkonce" => 18,
        LinkOnceOdr = b"linkonce_odr" => 19,
        Weak = b"weak" => 16,
        WeakOdr = b"weak_odr" => 17,
        Common = b"common" => 8,
        Appending = b"appending" => 2,
        ExternWeak = b"extern_weak" => 7,
    }
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }
}

keywords! {
    pub enum Visibility {
        Default = b"default" => 0,
        Hidden = b"hidden" => 1,
        Protected = b"protected" => 2,
    }
}

keywords! {
    pub enum DllStorage {
        Import = b"dllimport" => 1,
        Export = b"dllexport" => 2,
    }
}

keywords! {
    pub enum ThreadLocal {
        GeneralDynamic = b"generaldynamic" => 1,
        LocalDynamic = b"localdynamic" => 2,
        InitialExec = b"initialexec" => 3,
        LocalExec = b"localexec" => 4,
    }
}

keywords! {
    pub enum UnnamedAddr {
        Global = b"unnamed_addr" => 1,
        Local = b"local_unnamed_addr" => 2,
    }
}

keywords! {
    pub enum SanitizerMark {
        NoAddress = b"no_sanitize_address" => 1,
        NoHwAddress = b"no_sanitize_hwaddress" => 2,
        MemTag = b"sanitize_memtag" => 4,
        AddressDynInit = b"sanitize_address_dyninit" => 8,
    }
}

keywords! {
    pub enum ComdatKind {
        Any = b"any" => 1,
        ExactMatch = b"exactmatch" => 2,
        Largest = b"largest" => 3,
        NoDeduplicate = b"nodeduplicate" => 4,
        SameSize = b"samesize" => 5,
    }
}
