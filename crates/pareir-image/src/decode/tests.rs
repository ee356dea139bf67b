//! The encodings are those of LLVM's assembler.

use super::{Effect, Flow, StackChange, steps};
use crate::image::Processor;

const START: u64 = 0x1000;

fn returning(bytes: i64) -> Effect {
    Effect { flow: Flow::End, ..Effect::grows(bytes) }
}

/// Each row is one instruction's text, its bytes in the order of memory, and what it does.
fn check(processor: Processor, rows: &[(&str, &[u8], Effect)]) {
    let code = rows.iter().flat_map(|(_, bytes, _)| bytes.iter().copied()).collect::<Vec<u8>>();
    let found = steps(processor, START, &code).unwrap();
    let mut at = START;
    for (text, bytes, expected) in rows {
        let step = found.iter().find(|step| step.range == (at..at + bytes.len() as u64));
        assert_eq!(step.map_or(Effect::default(), |step| step.effect), *expected, "{text}");
        at += bytes.len() as u64;
    }
}

#[test]
fn thumb() {
    let fpu = |bytes| Effect { uses_fpu: true, ..Effect::grows(bytes) };
    check(
        Processor::Arm,
        &[
            ("push {r4, r5, lr}", &[0x30, 0xb5], Effect::grows(12)),
            ("push.w {r4-r11, lr}", &[0x2d, 0xe9, 0xf0, 0x4f], Effect::grows(36)),
            ("sub sp, #24", &[0x86, 0xb0], Effect::grows(24)),
            ("sub.w sp, #1024", &[0xad, 0xf5, 0x80, 0x6d], Effect::grows(1024)),
            ("subw sp, #1028", &[0xad, 0xf2, 0x04, 0x4d], Effect::grows(1028)),
            ("str lr, [sp, #-8]!", &[0x4d, 0xf8, 0x08, 0xed], Effect::grows(8)),
            ("strd [sp, #-16]!", &[0x6d, 0xe9, 0x04, 0x01], Effect::grows(16)),
            ("vpush {d8, d9}", &[0x2d, 0xed, 0x04, 0x8b], fpu(16)),
            ("vpop {d8}", &[0xbd, 0xec, 0x02, 0x8b], fpu(-8)),
            ("add sp, r6", &[0xb5, 0x44], Effect::on_stack(StackChange::ByRegister)),
            ("mov sp, r4", &[0xa5, 0x46], Effect::on_stack(StackChange::Unknown)),
            ("mov sp, r7", &[0xbd, 0x46], Effect::default()),
            ("bl start", &[0xff, 0xf7, 0xeb, 0xff], Effect::of(Flow::Call(START))),
            ("bl end", &[0x00, 0xf0, 0x0c, 0xf8], Effect::of(Flow::Call(START + 0x46))),
            ("blx r3", &[0x98, 0x47], Effect::of(Flow::IndirectCall)),
            ("beq.w start", &[0x3f, 0xf4, 0xe6, 0xaf], Effect::branch(START)),
            ("cbz r0, end", &[0x38, 0xb1], Effect::branch(START + 0x46)),
            ("it eq", &[0x08, 0xbf], Effect::default()),
            ("popeq {r4, pc}", &[0x10, 0xbd], Effect { is_conditional: true, ..returning(-8) }),
            ("ldr pc, [sp], #4", &[0x5d, 0xf8, 0x04, 0xfb], returning(-4)),
            ("pop {r3}", &[0x08, 0xbc], Effect::grows(-4)),
            ("add sp, #16", &[0x04, 0xb0], Effect::grows(-16)),
            ("bx r3", &[0x18, 0x47], Effect::of(Flow::End)),
            ("bx r2", &[0x10, 0x47], Effect::of(Flow::IndirectJump)),
            ("b.w start", &[0xff, 0xf7, 0xdb, 0xbf], Effect::of(Flow::Jump(START))),
        ],
    );
}

#[test]
fn aarch64() {
    check(
        Processor::AArch64,
        &[
            ("stp x, [sp, #-32]!", &0xa9be7bfd_u32.to_le_bytes(), Effect::grows(32)),
            ("stp q, [sp, #-64]!", &0xadbe07e0_u32.to_le_bytes(), Effect::grows(64)),
            ("str x30, [sp, #-16]!", &0xf81f0ffe_u32.to_le_bytes(), Effect::grows(16)),
            ("sub sp, sp, #4096", &0xd14007ff_u32.to_le_bytes(), Effect::grows(4096)),
            ("add sp, sp, #48", &0x9100c3ff_u32.to_le_bytes(), Effect::grows(-48)),
            (
                "sub sp, sp, x9",
                &0xcb2963ff_u32.to_le_bytes(),
                Effect::on_stack(StackChange::ByRegister),
            ),
            ("mov sp, x29", &0x910003bf_u32.to_le_bytes(), Effect::default()),
            (
                "and sp, x9, #-64",
                &0x927ae53f_u32.to_le_bytes(),
                Effect::on_stack(StackChange::Unknown),
            ),
            ("bl start", &0x97fffff8_u32.to_le_bytes(), Effect::of(Flow::Call(START))),
            ("blr x8", &0xd63f0100_u32.to_le_bytes(), Effect::of(Flow::IndirectCall)),
            ("tbz start", &0x360ffec0_u32.to_le_bytes(), Effect::branch(START)),
            ("cbz end", &0xb4000060_u32.to_le_bytes(), Effect::branch(START + 0x38)),
            ("br x16", &0xd61f0200_u32.to_le_bytes(), Effect::of(Flow::IndirectJump)),
            ("ret", &0xd65f03c0_u32.to_le_bytes(), Effect::of(Flow::End)),
            ("b start", &0x17fffff2_u32.to_le_bytes(), Effect::of(Flow::Jump(START))),
        ],
    );
}

#[test]
fn risc_v() {
    check(
        Processor::RiscV { bits: 32 },
        &[
            ("addi sp, sp, -16", &0x1141_u16.to_le_bytes(), Effect::grows(16)),
            ("addi sp, sp, -496", &0x7141_u16.to_le_bytes(), Effect::grows(496)),
            ("addi sp, sp, -2032", &0x81010113_u32.to_le_bytes(), Effect::grows(2032)),
            (
                "sub sp, sp, a0",
                &0x40a10133_u32.to_le_bytes(),
                Effect::on_stack(StackChange::ByRegister),
            ),
            ("addi sp, s0, -48", &0xfd040113_u32.to_le_bytes(), Effect::default()),
            (
                "andi sp, sp, -64",
                &0xfc017113_u32.to_le_bytes(),
                Effect::on_stack(StackChange::Unknown),
            ),
            ("c.jal start", &0x37f5_u16.to_le_bytes(), Effect::of(Flow::Call(START))),
            ("jal t0, start", &0xfebff2ef_u32.to_le_bytes(), Effect::of(Flow::Call(START))),
            ("auipc ra, 1", &0x00001097_u32.to_le_bytes(), Effect::default()),
            ("jalr 8(ra)", &0x008080e7_u32.to_le_bytes(), Effect::of(Flow::Call(START + 0x1022))),
            ("jalr a5", &0x9782_u16.to_le_bytes(), Effect::of(Flow::IndirectCall)),
            ("beqz start", &0xdd71_u16.to_le_bytes(), Effect::branch(START)),
            ("blt start", &0xfcb54de3_u32.to_le_bytes(), Effect::branch(START)),
            ("jr t0", &0x8282_u16.to_le_bytes(), Effect::of(Flow::End)),
            ("jr a0", &0x8502_u16.to_le_bytes(), Effect::of(Flow::IndirectJump)),
            ("j start", &0xbfc9_u16.to_le_bytes(), Effect::of(Flow::Jump(START))),
        ],
    );
}

#[test]
fn x86_64() {
    check(
        Processor::X86 { bits: 64 },
        &[
            ("push rbp", &[0x55], Effect::grows(8)),
            ("add rsp, -128", &[0x48, 0x83, 0xc4, 0x80], Effect::grows(128)),
            ("and rsp, -32", &[0x48, 0x83, 0xe4, 0xe0], Effect::grows(32)),
            ("sub rsp, rax", &[0x48, 0x29, 0xc4], Effect::on_stack(StackChange::ByRegister)),
            ("mov rsp, rbx", &[0x48, 0x89, 0xdc], Effect::on_stack(StackChange::Unknown)),
            ("mov rsp, rbp", &[0x48, 0x89, 0xec], Effect::default()),
            ("call start", &[0xe8, 0xe9, 0xff, 0xff, 0xff], Effect::of(Flow::Call(START))),
            ("jmp rax", &[0xff, 0xe0], Effect::of(Flow::IndirectJump)),
        ],
    );
}
