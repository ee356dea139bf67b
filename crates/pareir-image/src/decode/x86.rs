//! x86, whose instructions a library reads.

use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic, OpKind, Register};

use super::{Effect, Flow, StackChange, Step};

pub(super) fn steps(bits: u32, address: u64, code: &[u8]) -> Vec<Step> {
    let decoder = Decoder::with_ip(bits, code, address, DecoderOptions::NONE);
    let step = |instruction: Instruction| Step {
        range: instruction.ip()..instruction.next_ip(),
        effect: effect(&instruction),
    };
    decoder.into_iter().map(step).collect()
}

fn effect(instruction: &Instruction) -> Effect {
    let target = instruction.near_branch_target();
    match instruction.flow_control() {
        FlowControl::Call if instruction.is_call_near() => Effect::of(Flow::Call(target)),
        FlowControl::IndirectCall => Effect::of(Flow::IndirectCall),
        FlowControl::UnconditionalBranch => Effect::of(Flow::Jump(target)),
        FlowControl::ConditionalBranch => Effect::branch(target),
        FlowControl::IndirectBranch => Effect::of(Flow::IndirectJump),
        FlowControl::Return | FlowControl::Exception => Effect::of(Flow::End),
        _ if matches!(instruction.mnemonic(), Mnemonic::Int3 | Mnemonic::Hlt) => {
            Effect::of(Flow::End)
        }
        _ => Effect::on_stack(stack_change(instruction)),
    }
}

fn stack_change(instruction: &Instruction) -> StackChange {
    let is_stack_pointer = |register: Register| register.full_register() == Register::RSP;
    let is_frame_pointer = |register: Register| register.full_register() == Register::RBP;
    let increment = instruction.stack_pointer_increment();
    if increment != 0 {
        return StackChange::Grows(-i64::from(increment));
    }
    if instruction.op0_kind() != OpKind::Register || !is_stack_pointer(instruction.op0_register()) {
        return StackChange::None;
    }
    let constant = instruction.try_immediate(1).ok().map(|value| i64::from(value as i32));
    let base = instruction.memory_base();
    match (instruction.mnemonic(), constant) {
        (Mnemonic::Cmp | Mnemonic::Test, _) => StackChange::None,
        (Mnemonic::Sub, Some(bytes)) => StackChange::Grows(bytes),
        // Aligning with a mask of -N loses at most N bytes.
        (Mnemonic::Add | Mnemonic::And, Some(bytes)) => StackChange::Grows(-bytes),
        (Mnemonic::Add | Mnemonic::Sub, None) => StackChange::ByRegister,
        (Mnemonic::Lea, _) if is_stack_pointer(base) => {
            StackChange::Grows(-i64::from(instruction.memory_displacement32().cast_signed()))
        }
        (Mnemonic::Lea, _) if is_frame_pointer(base) => StackChange::None,
        (Mnemonic::Mov, _) if is_frame_pointer(instruction.op1_register()) => StackChange::None,
        _ => StackChange::Unknown,
    }
}
