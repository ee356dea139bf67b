//! Thumb, as a Cortex-M has it.

use super::{Effect, Flow, StackChange, Step, bits, gather, signed};

const FRAME_POINTER: u32 = 7;
const STACK_POINTER: u32 = 13;
const LINK_REGISTER: u32 = 14;
const PROGRAM_COUNTER: u32 = 15;

/// What earlier instructions mean for the next one.
#[derive(Default)]
struct State {
    /// How many instructions the last `it` still covers.
    conditional: u32,
    /// The registers of the last `pop`, if only the stack pointer has moved since.
    popped: u32,
}

pub(super) fn steps(address: u64, code: &[u8]) -> Vec<Step> {
    let mut halves = code.as_chunks().0.iter().map(|&half| u32::from(u16::from_le_bytes(half)));
    let mut steps = Vec::new();
    let mut state = State::default();
    let mut at = address;
    while let Some(first) = halves.next() {
        let is_conditional = state.conditional > 0;
        state.conditional = state.conditional.saturating_sub(1);
        let second = if first >= 0xE800 { halves.next() } else { None };
        let mut effect = match second {
            Some(second) => wide(first << 16 | second, at),
            None => narrow(first, at, &mut state),
        };
        if effect.stack == StackChange::None {
            state.popped = 0;
        }
        effect.is_conditional |= is_conditional && effect != Effect::default();
        let end = at + if second.is_some() { 4 } else { 2 };
        steps.push(Step { range: at..end, effect });
        at = end;
    }
    steps
}

/// The program counter reads as four bytes ahead.
fn target(at: u64, halves: i64) -> u64 {
    at.wrapping_add_signed(4 + 2 * halves)
}

fn pop(registers: u32, returns: bool) -> Effect {
    let flow = if returns { Flow::End } else { Flow::Next };
    Effect { flow, ..Effect::grows(-4 * i64::from(registers.count_ones())) }
}

fn set_stack_pointer(source: u32) -> Effect {
    Effect::on_stack(if source == FRAME_POINTER { StackChange::None } else { StackChange::Unknown })
}

fn narrow(half: u32, at: u64, state: &mut State) -> Effect {
    let result = gather(half, &[(7, 1), (0, 3)]);
    let source = bits(half, 3, 4);
    // Thumb-1 cannot pop into `lr`, so a function may return through another register.
    let returns = source == LINK_REGISTER || state.popped & (1 << source) != 0;
    let leave = Effect::of(if returns { Flow::End } else { Flow::IndirectJump });
    match half >> 8 {
        // add, mov
        0x44 if result == STACK_POINTER => Effect::on_stack(StackChange::ByRegister),
        0x44 if result == PROGRAM_COUNTER => Effect::of(Flow::End),
        0x46 if result == STACK_POINTER => set_stack_pointer(source),
        0x46 if result == PROGRAM_COUNTER => leave,
        // blx, bx
        0x47 if bits(half, 7, 1) == 1 => Effect::of(Flow::IndirectCall),
        0x47 => leave,
        // sub sp, add sp
        0xB0 if bits(half, 7, 1) == 1 => Effect::grows(4 * i64::from(bits(half, 0, 7))),
        0xB0 => Effect::grows(-4 * i64::from(bits(half, 0, 7))),
        // cbz, cbnz
        0xB1 | 0xB3 | 0xB9 | 0xBB => {
            Effect::branch(target(at, gather(half, &[(9, 1), (3, 5)]).into()))
        }
        // push, pop
        0xB4 | 0xB5 => Effect::grows(4 * i64::from(bits(half, 0, 9).count_ones())),
        0xBC | 0xBD => {
            state.popped = bits(half, 0, 8);
            pop(bits(half, 0, 9), bits(half, 8, 1) == 1)
        }
        // it
        0xBF if bits(half, 0, 4) != 0 => {
            state.conditional = 4 - half.trailing_zeros();
            Effect::default()
        }
        // b.cond, udf, b
        0xD0..=0xDD => Effect::branch(target(at, signed(bits(half, 0, 8), 8))),
        0xDE => Effect::of(Flow::End),
        0xE0..=0xE7 => Effect::of(Flow::Jump(target(at, signed(bits(half, 0, 11), 11)))),
        _ => Effect::default(),
    }
}

/// `word` has the first half of the instruction as its upper one.
fn wide(word: u32, at: u64) -> Effect {
    let uses_fpu = word & 0xEC00_0E00 == 0xEC00_0A00;
    let effect = wide_branch(word, at).or_else(|| transfer(word)).or_else(|| arithmetic(word));
    Effect { uses_fpu, ..effect.unwrap_or_default() }
}

fn wide_branch(word: u32, at: u64) -> Option<Effect> {
    let is = |mask: u32, pattern: u32| word & mask == pattern;
    let far = || {
        // Two bits are stored inverted if the offset is positive.
        let flipped = if bits(word, 26, 1) == 0 { word ^ 0x2800 } else { word };
        target(at, signed(gather(flipped, &[(26, 1), (13, 1), (11, 1), (16, 10), (0, 11)]), 24))
    };
    Some(match () {
        // bl, blx, b
        () if is(0xF800_D000, 0xF000_D000) => Effect::of(Flow::Call(far())),
        () if is(0xF800_D000, 0xF000_C000) => Effect::of(Flow::Call(far() & !3)),
        () if is(0xF800_D000, 0xF000_9000) => Effect::of(Flow::Jump(far())),
        // b.cond
        () if is(0xF800_D000, 0xF000_8000) && bits(word, 22, 4) < 14 => {
            let halves = signed(gather(word, &[(26, 1), (11, 1), (13, 1), (16, 6), (0, 11)]), 20);
            Effect::branch(target(at, halves))
        }
        // udf, tbb and tbh
        () if is(0xFFF0_F000, 0xF7F0_A000) || is(0xFFF0_FFE0, 0xE8D0_F000) => Effect::of(Flow::End),
        () => return None,
    })
}

fn transfer(word: u32) -> Option<Effect> {
    let is = |mask: u32, pattern: u32| word & mask == pattern;
    let by_offset =
        |bytes: u32, is_added| if is_added == 1 { -i64::from(bytes) } else { i64::from(bytes) };
    let loaded = is(0xFF70_0000, 0xF850_0000).then_some(bits(word, 12, 4));
    Some(match () {
        // push, pop
        () if is(0xFFFF_0000, 0xE92D_0000) => {
            Effect::grows(4 * i64::from(bits(word, 0, 16).count_ones()))
        }
        () if is(0xFFFF_0000, 0xE8BD_0000) => {
            pop(bits(word, 0, 16), bits(word, PROGRAM_COUNTER, 1) == 1)
        }
        // ldr and str that write `sp` back
        () if is(0xFE8F_0900, 0xF80D_0900) => Effect {
            flow: if loaded == Some(PROGRAM_COUNTER) { Flow::End } else { Flow::Next },
            ..Effect::grows(by_offset(bits(word, 0, 8), bits(word, 9, 1)))
        },
        // ldrd and strd that do, vpush and vpop
        () if is(0xFE6F_0000, 0xE86D_0000) || is(0xFE2F_0E00, 0xEC2D_0A00) => {
            Effect::grows(by_offset(4 * bits(word, 0, 8), bits(word, 23, 1)))
        }
        () if loaded == Some(PROGRAM_COUNTER) => Effect::of(Flow::IndirectJump),
        () if loaded == Some(STACK_POINTER) => Effect::on_stack(StackChange::Unknown),
        () => return None,
    })
}

/// An operation whose result is the stack pointer.
fn arithmetic(word: u32) -> Option<Effect> {
    let is = |mask: u32, pattern: u32| word & mask == pattern;
    let constant = gather(word, &[(26, 1), (12, 3), (0, 8)]);
    let source = bits(word, 16, 4);
    Some(match () {
        () if bits(word, 8, 4) != STACK_POINTER => return None,
        // sub, add, subw and addw of a constant
        () if is(0xFBEF_8000, 0xF1AD_0000) => Effect::grows(expand(constant)),
        () if is(0xFBEF_8000, 0xF10D_0000) => Effect::grows(-expand(constant)),
        () if is(0xFBFF_8000, 0xF2AD_0000) => Effect::grows(constant.into()),
        () if is(0xFBFF_8000, 0xF20D_0000) => Effect::grows(-i64::from(constant)),
        () if is(0xF800_8000, 0xF000_0000) => set_stack_pointer(source),
        // sub and add of a register, mov
        () if is(0xFFEF_0000, 0xEBAD_0000) || is(0xFFEF_0000, 0xEB0D_0000) => {
            Effect::on_stack(StackChange::ByRegister)
        }
        () if is(0xFE00_0000, 0xEA00_0000) => {
            set_stack_pointer(if source == PROGRAM_COUNTER { bits(word, 0, 4) } else { source })
        }
        () => return None,
    })
}

/// The value of a constant of twelve bits: a byte that is repeated, or one that is rotated.
fn expand(constant: u32) -> i64 {
    let byte = bits(constant, 0, 8);
    let value = match constant >> 8 {
        0 => byte,
        1 => byte * 0x0001_0001,
        2 => byte * 0x0100_0100,
        3 => byte * 0x0101_0101,
        _ => (byte | 0x80).rotate_right(constant >> 7),
    };
    value.cast_signed().into()
}
