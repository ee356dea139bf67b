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

/// With split DWARF, LLVM puts all code of an object into its first unit, which can be this one. So
/// it has the language, the directory and the settings of `model`.
fn unit_with(
    cx: &Context,
    program: &mut ModuleEditor,
    model: &Node,
    types: Vec<Metadata>,
) -> Metadata {
    let model_file = model.get(FieldKey::File).and_then(|file| program.nodes.get(cx, file));
    let directory = model_file.map_or("", |file| file.text(cx, FieldKey::Directory));
    let file = [
        (FieldKey::Filename, Some(Metadata::String(cx.name("<shared code>")))),
        (FieldKey::Directory, Some(Metadata::String(cx.name(directory)))),
    ];
    let file = program.add_node(Node::with_fields(NodeKind::File, &file));
    let types = program.add_node(Node::positional(NodeKind::Tuple, types));

    let lists = [FieldKey::Enums, FieldKey::Globals, FieldKey::Imports, FieldKey::Macros];
    let settings = model.fields.iter().filter(|field| !lists.contains(&field.key));
    let unit = Node { fields: settings.copied().collect(), ..*model }
        .with_field(FieldKey::File, Metadata::Node(file))
        .with_field(FieldKey::EmissionKind, Metadata::Word(cx.name("FullDebug")))
        .with_field(FieldKey::RetainedTypes, Metadata::Node(types));
    Metadata::Node(program.add_node(unit))
}
