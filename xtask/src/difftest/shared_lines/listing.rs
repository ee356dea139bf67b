//! The instructions of an x86-64 program, as `llvm-objdump` lists them.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::llvm::Llvm;
use crate::process;

pub(super) struct Listing(Vec<Instruction>);

pub(super) struct Instruction {
    pub(super) address: u64,
    pub(super) end: u64,
    pub(super) function: String,
    /// Only a direct call has one.
    pub(super) callee: Option<String>,
}

pub(super) fn is_shared(function: &str) -> bool {
    function.starts_with("outlined.") || function.contains(".shared")
}

impl Listing {
    pub(super) fn of(program: &Path) -> Result<Self> {
        let sh = Shell::new()?;
        let tool = Llvm::CURRENT.tool("llvm-objdump")?;
        let text = process::run(cmd!(sh, "{tool} --disassemble --section=.text {program}"))?;
        let name_in = |text: &str| Some(text.split_once('<')?.1.rsplit_once('>')?.0.to_owned());
        let mut function = String::new();
        let mut instructions = Vec::new();
        for line in text.lines() {
            let fields = Vec::from_iter(line.split('\t'));
            match fields[..] {
                [heading] if heading.ends_with(">:") => {
                    function = name_in(heading).unwrap_or_default()
                }
                // The linker fills gaps with `int3`.
                [start, operation, ref operands @ ..] if operation != "int3" => {
                    let Some((address, bytes)) = start.split_once(':') else { continue };
                    let Ok(address) = u64::from_str_radix(address.trim(), 16) else { continue };
                    let target = operands
                        .first()
                        .filter(|target| operation == "callq" && target.starts_with("0x"));
                    instructions.push(Instruction {
                        address,
                        end: address + bytes.split_whitespace().count() as u64,
                        function: function.clone(),
                        callee: target.and_then(|target| name_in(target)),
                    });
                }
                _ => {}
            }
        }
        Ok(Self(instructions))
    }

    pub(super) fn first_address(&self) -> u64 {
        self.0[0].address
    }

    pub(super) fn shared_instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.0.iter().filter(|instruction| is_shared(&instruction.function))
    }

    /// The calls of the function that `instruction` is in.
    pub(super) fn calls_of(&self, instruction: &Instruction) -> Vec<&Instruction> {
        self.0.iter().filter(|call| call.callee.as_ref() == Some(&instruction.function)).collect()
    }
}
