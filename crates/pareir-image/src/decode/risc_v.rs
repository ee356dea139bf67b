//! RISC-V, with its compressed instructions.

use super::{Effect, Flow, StackChange, Step, bits, gather, signed};

const STACK_POINTER: u32 = 2;
const FRAME_POINTER: u32 = 8;
/// `ra`, and `t0` for the calls of millicode and of LLVM's outliner.
const LINK_REGISTERS: [u32; 2] = [1, 5];

const AUIPC: u32 = 0x17;
const MRET: u32 = 0x3020_0073;

pub(super) fn steps(register_bits: u32, address: u64, mut code: &[u8]) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut at = address;
    let mut previous = 0;
    while let Some(&half) = code.first_chunk() {
        let half = u32::from(u16::from_le_bytes(half));
        let (word, length) = match code.first_chunk() {
            Some(&word) if half & 3 == 3 => (u32::from_le_bytes(word), 4),
            _ => (half, 2),
        };
        let effect = if length == 4 {
            full(word, previous, at)
        } else {
            compressed(word, register_bits, at)
        };
        steps.push(Step { range: at..at + length, effect });
        (code, at, previous) = (&code[length as usize..], at + length, word);
    }
    steps
}

fn jump(link: u32, target: u64) -> Effect {
    Effect::of(if link == 0 { Flow::Jump(target) } else { Flow::Call(target) })
}

fn indirect(link: u32, through: u32) -> Effect {
    Effect::of(match link {
        0 if LINK_REGISTERS.contains(&through) => Flow::End,
        0 => Flow::IndirectJump,
        _ => Flow::IndirectCall,
    })
}

fn set_stack_pointer(source: u32) -> Effect {
    Effect::on_stack(if source == FRAME_POINTER { StackChange::None } else { StackChange::Unknown })
}

fn full(word: u32, previous: u32, at: u64) -> Effect {
    let result = bits(word, 7, 5);
    let source = bits(word, 15, 5);
    let constant = signed(word >> 20, 12);
    match bits(word, 0, 7) {
        // jal
        0x6F => {
            let halves = signed(gather(word, &[(31, 1), (12, 8), (20, 1), (21, 10)]), 20);
            jump(result, at.wrapping_add_signed(2 * halves))
        }
        // jalr, which after auipc is a direct call of a distant function
        0x67 if bits(previous, 0, 7) == AUIPC && bits(previous, 7, 5) == source => {
            jump(result, at.wrapping_add_signed(signed(previous & !0xFFF, 32) + constant - 4))
        }
        0x67 => indirect(result, source),
        0x63 => {
            let halves = signed(gather(word, &[(31, 1), (7, 1), (25, 6), (8, 4)]), 12);
            Effect::branch(at.wrapping_add_signed(2 * halves))
        }
        _ if word == MRET => Effect::of(Flow::End),
        _ if result != STACK_POINTER => Effect::default(),
        // addi
        0x13 if bits(word, 12, 3) == 0 && source == STACK_POINTER => Effect::grows(-constant),
        // add and sub
        0x33 if bits(word, 12, 3) == 0 && source == STACK_POINTER => {
            Effect::on_stack(StackChange::ByRegister)
        }
        0x13 | 0x33 => set_stack_pointer(source),
        _ => Effect::default(),
    }
}

fn compressed(half: u32, register_bits: u32, at: u64) -> Effect {
    let first = bits(half, 7, 5);
    let second = bits(half, 2, 5);
    let target = |fields: &[(u32, u32)], count| {
        at.wrapping_add_signed(2 * signed(gather(half, fields), count))
    };
    let far = || target(&[(12, 1), (8, 1), (9, 2), (6, 1), (7, 1), (2, 1), (11, 1), (3, 3)], 11);
    match (bits(half, 0, 2), bits(half, 13, 3)) {
        // c.addi and c.addi16sp
        (1, 0) if first == STACK_POINTER => {
            Effect::grows(-signed(gather(half, &[(12, 1), (2, 5)]), 6))
        }
        (1, 3) if first == STACK_POINTER => {
            Effect::grows(-16 * signed(gather(half, &[(12, 1), (3, 2), (5, 1), (2, 1), (6, 1)]), 6))
        }
        // c.jal, c.j, c.beqz and c.bnez
        (1, 1) if register_bits == 32 => jump(1, far()),
        (1, 5) => jump(0, far()),
        (1, 6 | 7) => Effect::branch(target(&[(12, 1), (5, 2), (2, 1), (10, 2), (3, 2)], 8)),
        // c.ebreak, c.jr and c.jalr
        (2, 4) if second == 0 && first == 0 => Effect::of(Flow::End),
        (2, 4) if second == 0 => indirect(bits(half, 12, 1), first),
        // c.add and c.mv
        (2, 4) if first == STACK_POINTER && bits(half, 12, 1) == 1 => {
            Effect::on_stack(StackChange::ByRegister)
        }
        (2, 4) if first == STACK_POINTER => set_stack_pointer(second),
        _ => Effect::default(),
    }
}
