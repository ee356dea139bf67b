//! Moves the tables of shared code's origins into a compile unit of their own.
//!
//! A table has lines of many files. Beside its function, it would change that function's partition
//! whenever a line moved in any of them.

use pareir_ir::{Context, FieldKey, Metadata, Module, ModuleEditor, Node, NodeKind};
use pareir_origins::{SYMBOL_ANNOTATION, is_annotation};

pub(super) fn gather_tables(cx: &Context, program: &mut Module) {
    let functions = Vec::from_iter(program.definitions().map(|(id, _)| id));
    let unit = program.edit(cx, |program| {
        let mut carriers = Vec::new();
        let mut model = None;
        for id in functions {
            let global = &program.globals[id];
            let Some(attached @ Metadata::Node(subprogram)) = global.attachment(cx, b"dbg") else {
                continue;
            };
            let Some(node) = program.nodes.get(cx, attached) else { continue };
            let Some(table) = table_of(cx, program, node) else { continue };

            model = model.or(node.get(FieldKey::Unit));
            let strings = [SYMBOL_ANNOTATION, &global.label.text(cx)]
                .map(|text| Metadata::String(cx.name(text)));
            let symbol = Metadata::Inline(cx.intern(&Node::positional(NodeKind::Tuple, strings)));
            let annotations = Node::positional(NodeKind::Tuple, table.operands().chain([symbol]));
            let bare = node.with_field(FieldKey::Annotations, Metadata::Null);
            program.replace_node(subprogram, bare);
            carriers.push(carrier(cx, program, annotations));
        }
        let model = program.nodes.get(cx, model?)?.clone();
        Some(unit_with(cx, program, &model, carriers))
    });
    let units = program.named_metadata.iter_mut().find(|(name, _)| &cx[*name] == b"llvm.dbg.cu");
    units.into_iter().for_each(|(_, units)| units.extend(unit));
}

fn table_of<'a>(cx: &'a Context, program: &'a Module, subprogram: &Node) -> Option<&'a Node> {
    let list = program.nodes.get(cx, subprogram.get(FieldKey::Annotations)?)?;
    let first_name =
        program.nodes.get(cx, list.operands().next()?)?.operands().next()?.as_bytes(cx)?;
    is_annotation(str::from_utf8(first_name).ok()?).then_some(list)
}

/// An empty struct, which is there for its annotations.
fn carrier(cx: &Context, program: &mut ModuleEditor, annotations: Node) -> Metadata {
    let fields = [
        (FieldKey::Tag, Some(Metadata::Word(cx.name("DW_TAG_structure_type")))),
        (FieldKey::Name, Some(Metadata::String(cx.name("pareir.origins")))),
        (FieldKey::Annotations, Some(Metadata::Node(program.add_node(annotations)))),
    ];
    Metadata::Node(program.add_node(Node::with_fields(NodeKind::CompositeType, &fields)))
}

fn unit_with(
    cx: &Context,
    program: &mut ModuleEditor,
    model: &Node,
    types: Vec<Metadata>,
) -> Metadata {
    let file = [
        (FieldKey::Filename, Some(Metadata::String(cx.name("<shared code>")))),
        (FieldKey::Directory, Some(Metadata::String(cx.name("")))),
    ];
    let word = |text| Some(Metadata::Word(cx.name(text)));
    let fields = [
        (FieldKey::Language, word("DW_LANG_C99")),
        (
            FieldKey::File,
            Some(Metadata::Node(program.add_node(Node::with_fields(NodeKind::File, &file)))),
        ),
        (FieldKey::Producer, model.get(FieldKey::Producer)),
        (FieldKey::SplitDebugFilename, model.get(FieldKey::SplitDebugFilename)),
        (FieldKey::EmissionKind, word("FullDebug")),
        (
            FieldKey::RetainedTypes,
            Some(Metadata::Node(program.add_node(Node::positional(NodeKind::Tuple, types)))),
        ),
        (FieldKey::SplitDebugInlining, Some(Metadata::Bool(false))),
        (FieldKey::NameTableKind, word("None")),
    ];
    Metadata::Node(
        program
            .add_node(Node { distinct: true, ..Node::with_fields(NodeKind::CompileUnit, &fields) }),
    )
}
