//! AArch64.

use super::{Effect, Flow, StackChange, Step, bits, signed};

const FRAME_POINTER: u32 = 29;
const STACK_POINTER: u32 = 31;

pub(super) fn steps(address: u64, code: &[u8]) -> Vec<Step> {
    let step = |(&word, at): (&[u8; 4], u64)| {
        let word = u32::from_le_bytes(word);
        let effect = branch(word, at).unwrap_or_else(|| Effect::on_stack(stack_change(word)));
        Step { range: at..at + 4, effect }
    };
    code.as_chunks().0.iter().zip((address..).step_by(4)).map(step).collect()
}

fn branch(word: u32, at: u64) -> Option<Effect> {
    let target =
        |lowest, count| at.wrapping_add_signed(4 * signed(bits(word, lowest, count), count));
    let is = |mask: u32, pattern: u32| word & mask == pattern;
    Some(match () {
        // bl, b
        () if is(0xFC00_0000, 0x9400_0000) => Effect::of(Flow::Call(target(0, 26))),
        () if is(0xFC00_0000, 0x1400_0000) => Effect::of(Flow::Jump(target(0, 26))),
        // b.cond, cbz, tbz
        () if is(0xFF00_0000, 0x5400_0000) || is(0x7E00_0000, 0x3400_0000) => {
            Effect::branch(target(5, 19))
        }
        () if is(0x7E00_0000, 0x3600_0000) => Effect::branch(target(5, 14)),
        // br, blr, ret
        () if is(0xFE00_0000, 0xD600_0000) => Effect::of(match bits(word, 21, 3) {
            0 => Flow::IndirectJump,
            1 => Flow::IndirectCall,
            _ => Flow::End,
        }),
        // brk
        () if is(0xFFE0_0000, 0xD420_0000) => Effect::of(Flow::End),
        () => return None,
    })
}

fn stack_change(word: u32) -> StackChange {
    let is = |mask: u32, pattern: u32| word & mask == pattern;
    let source = bits(word, 5, 5);
    // ldp and stp, then ldr and str, that write their address back
    if source == STACK_POINTER && is(0x3A80_0000, 0x2880_0000) {
        let is_vector = bits(word, 26, 1) == 1;
        let register_bytes = 4 << if is_vector { bits(word, 30, 2) } else { bits(word, 31, 1) };
        return StackChange::Grows(-signed(bits(word, 15, 7), 7) * register_bytes);
    }
    if source == STACK_POINTER && is(0x3B20_0400, 0x3800_0400) {
        return StackChange::Grows(-signed(bits(word, 12, 9), 9));
    }
    match source {
        _ if bits(word, 0, 5) != STACK_POINTER => StackChange::None,
        // add and sub of a constant
        STACK_POINTER if is(0xBF80_0000, 0x9100_0000) => {
            let bytes = i64::from(bits(word, 10, 12) << (12 * bits(word, 22, 1)));
            StackChange::Grows(if bits(word, 30, 1) == 1 { bytes } else { -bytes })
        }
        FRAME_POINTER if is(0xBF80_0000, 0x9100_0000) => StackChange::None,
        // add and sub of a register
        _ if is(0xBFE0_0000, 0x8B20_0000) => StackChange::ByRegister,
        // mov, and, addvl
        _ if is(0xBF80_0000, 0x9100_0000)
            || is(0xFF80_0000, 0x9200_0000)
            || is(0xFFE0_F800, 0x0420_5000) =>
        {
            StackChange::Unknown
        }
        _ => StackChange::None,
    }
}
