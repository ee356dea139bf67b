//! LLVM IR as pareir holds it.
//!
//! A [`Module`] owns symbols and metadata. Each function's code is a [`Body`], which names nothing
//! outside itself: it reaches symbols and metadata through slots that [`Bindings`] tie to the
//! module. Types, constants and names are interned in a [`Context`]. An [`Editor`] makes one body
//! from another. [`digest`] says when two pieces of code are alike.

#[macro_use]
mod keywords;

mod body;
mod context;
pub mod digest;
mod edit;
mod module;
mod table;
mod target;
mod verify;

pub use body::bindings::{Bindings, UseListOrder};
pub use body::cfg::Cfg;
pub use body::dominators::DominatorTree;
pub use body::facts::{FactsData, FactsKind};
pub use body::instruction::{
    Access, Align, Allocation, AtomicOrdering, BinaryOp, CastOp, DebugKind, DebugOp, Flags,
    FloatPredicate, IntPredicate, Op, RmwOp,
};
pub use body::shape::{Shape, Shapes};
pub use body::slots::{Slots, Surroundings};
pub use body::uses::{Use, uses_of_results};
pub use body::{
    Attachment, Block, BlockData, Body, BodyBuilder, BodyParts, Code, GlobalSlot, Inst, InstData,
    LocalName, MdSlot, MdSlotData, Numbering, Param, Value,
};
pub use context::attribute::{
    AttrKind, AttrSyntax, AttrValue, Attribute, CAPTURE_COMPONENTS, DenormalMode, DenormalModes,
    MemoryAccess, MemoryEffects, MemoryKind,
};
pub use context::call::{Bundle, CallData, CallingConvention, SignatureData, TailKind};
pub use context::constant::{ConstData, ConstExpr, ConstKind, InRange, InlineAsm};
pub use context::intrinsic::Intrinsic;
pub use context::named_types::{NamedStruct, NestedTooDeeply, StructDefinition};
pub use context::types::{FloatKind, FunctionType, MAX_INT_BITS, TypeData, TypeList};
pub use context::{
    Attachments, AttrSet, Call, Const, Context, Facts, Indices, InlineNode, Intern, Label, Name,
    Signature, Target, Type,
};
pub use edit::body::{Checkpoint, Editor, Position};
pub use edit::module::{ModuleEditor, SymbolChange};
pub use module::debug_schema::{
    CHECKSUMS, CONVENTIONS, CONVERT_OPERATION, EMISSION_KINDS, ENCODINGS, ENUM_KINDS,
    FIXED_POINT_KINDS, FLAGS, FieldClass, FieldKey, FieldSchema, Form, LANGUAGE_DIALECTS,
    LANGUAGE_NAMES, LANGUAGES, MACRO_KINDS, NAME_TABLES, NodeKind, OPERATIONS, RecordLayout,
    SUBPROGRAM_FLAGS, Storage, TAGS, VIRTUALITIES, Vocabulary, argument_count,
};
pub use module::dialect::Dialect;
pub use module::global::{
    ComdatKind, Definition, DllStorage, Function, Global, GlobalId, GlobalKind, Linkage,
    SanitizerMark, ThreadLocal, UnnamedAddr, Variable, Visibility,
};
pub use module::location::Location;
pub use module::metadata::{Field, Metadata, Node, NodeId, Nodes};
pub use module::{Assembly, Format, Module, ModuleUseListOrder};
pub use table::{Id, Lists, Table};
pub use target::data_layout::{DataLayout, PointerLayout, StructLayout, TypeLayout};
pub use target::{
    Architecture, ArmProfile, BuildSettings, ObjectFormat, StringRole, StringRoles, Subtarget,
    System, TargetData, Triple, Unpassable,
};
pub use verify::module::{ModuleFault, SymbolFault, verify_module};
pub use verify::{VerifyError, check_constant_expr, verify, verify_some};

/// How deeply types, constants and inline metadata may nest. Code may recurse over them.
pub const MAX_NESTING: u32 = 256;
