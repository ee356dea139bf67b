//! The short forms for common records. A record that fits none is written in full.

use pareir_ir::NodeKind;

use crate::bitstream::Scalar::{Char6, Fixed, Literal, Vbr};
use crate::bitstream::{Abbreviation, BlockWriter, Scalar, Tail};
use crate::codes::{block, constant, inst, lone, metadata, module, ty};

pub(super) struct Abbreviations {
    pub(super) module: Vec<Abbreviation>,
    pub(super) types: Vec<Abbreviation>,
    pub(super) constants: Vec<Abbreviation>,
    pub(super) metadata: Vec<Abbreviation>,
    pub(super) function: Vec<Abbreviation>,
    pub(super) names: Vec<Abbreviation>,
}

const VALUE: Scalar = Vbr(6);

fn exact(code: u64, fields: &[Scalar]) -> Abbreviation {
    Abbreviation::new(code, fields, Tail::None)
}

fn open(code: u64, fields: &[Scalar], element: Scalar) -> Abbreviation {
    Abbreviation::new(code, fields, Tail::Array(element))
}

fn texts(code: u64, fields: &[Scalar]) -> [Abbreviation; 2] {
    [Char6, Fixed(8)].map(|letter| open(code, fields, letter))
}

impl Abbreviations {
    pub(super) fn new(type_count: usize) -> Self {
        let ty = Fixed(type_count.max(1).ilog2() + 1);
        let location = NodeKind::Location.record().code;
        let place = [Vbr(8), Vbr(6), Vbr(8), Vbr(6)];
        Self {
            module: vec![exact(
                module::VARIABLE,
                &[Vbr(8), Vbr(6), ty, Fixed(2), Vbr(8), Fixed(5), Fixed(3), Literal(0)],
            )],
            types: texts(ty::NAME, &[])
                .into_iter()
                .chain(
                    [ty::FUNCTION, ty::NAMED_STRUCT, ty::STRUCT]
                        .map(|code| open(code, &[Fixed(1)], ty)),
                )
                .collect(),
            constants: vec![
                exact(constant::SET_TYPE, &[ty]),
                exact(constant::INTEGER, &[Vbr(8)]),
                exact(constant::ZERO, &[]),
                exact(constant::CAST, &[Fixed(4), ty, Vbr(8)]),
                open(constant::AGGREGATE, &[], Vbr(8)),
                open(constant::C_STRING, &[], Char6),
                open(constant::C_STRING, &[], Fixed(7)),
                open(constant::C_STRING, &[], Fixed(8)),
                open(constant::STRING, &[], Fixed(7)),
                open(constant::STRING, &[], Fixed(8)),
            ],
            metadata: vec![
                Abbreviation::new(metadata::STRINGS, &[Vbr(6), Vbr(6)], Tail::Blob),
                exact(metadata::VALUE, &[ty, Vbr(8)]),
                exact(location, &[&[Fixed(1)], &place[..], &[Literal(0)]].concat()),
                exact(
                    location,
                    &[&[Fixed(1)], &place[..], &[Literal(0), Vbr(6), Fixed(3)]].concat(),
                ),
            ],
            function: vec![
                exact(inst::LOAD, &[VALUE, ty, Fixed(3), Literal(0)]),
                exact(inst::STORE, &[VALUE, VALUE, Fixed(3), Literal(0)]),
                exact(inst::GEP, &[Fixed(3), ty, VALUE, VALUE]),
                open(inst::GEP, &[Fixed(3), ty], VALUE),
                open(inst::CALL, &[Vbr(6), Fixed(16), ty, Vbr(8)], VALUE),
                exact(inst::BR, &[Vbr(6)]),
                exact(inst::BR, &[Vbr(6), Vbr(6), VALUE]),
                exact(inst::COMPARE, &[VALUE, VALUE, Fixed(6)]),
                exact(inst::BINARY, &[VALUE, VALUE, Fixed(4)]),
                exact(inst::BINARY, &[VALUE, VALUE, Fixed(4), Fixed(2)]),
                exact(inst::CAST, &[VALUE, ty, Fixed(4)]),
                exact(inst::CAST, &[VALUE, ty, Fixed(4), Fixed(2)]),
                open(inst::PHI, &[ty], Vbr(6)),
                exact(inst::ALLOCA, &[ty, ty, Vbr(8), Fixed(7)]),
                open(inst::RET, &[], VALUE),
                exact(inst::UNREACHABLE, &[]),
                exact(inst::SAME_LOCATION, &[]),
                exact(inst::LOCATION, &place),
                exact(inst::LOCATION, &[&place[..], &[Literal(0), Vbr(6), Fixed(3)]].concat()),
                exact(inst::DEBUG_PLAIN_VALUE, &[Vbr(8), Vbr(8), Vbr(8), VALUE]),
                exact(inst::DEBUG_VALUE, &[Vbr(8); 4]),
                exact(inst::DEBUG_DECLARE, &[Vbr(8); 4]),
            ],
            names: [lone::VALUE_NAME, lone::BLOCK_NAME]
                .iter()
                .flat_map(|&code| texts(code, &[Vbr(8)]))
                .collect(),
        }
    }

    /// Defines the abbreviations of the blocks that come once for each function.
    pub(super) fn write_shared(&self, out: &mut BlockWriter) {
        let shared = [
            (block::CONSTANTS, &self.constants),
            (block::METADATA, &self.metadata),
            (block::FUNCTION, &self.function),
            (block::NAMES, &self.names),
        ];
        out.block(block::BLOCK_INFO, &[], |out| {
            for (id, abbreviations) in shared {
                out.record(lone::SET_BLOCK, &[id]);
                out.define(abbreviations);
            }
        });
    }
}
