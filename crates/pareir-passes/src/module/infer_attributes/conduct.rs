//! What a function may do, and how a call adds to that.

use pareir_analysis::{Effects, Touch};
use smallvec::SmallVec;

use super::origins::Origins;

bitflags::bitflags! {
    /// What a function may do, each the opposite of an attribute.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Hazards: u8 {
        const FREES = 1;
        /// It calls itself, or code that is not known.
        const RECURSES = 1 << 1;
        const SYNCHRONIZES = 1 << 2;
        const UNWINDS = 1 << 3;
        const NEVER_ENDS = 1 << 4;
    }

    /// What a function may do with a pointer.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Handling: u8 {
        const READ = Touch::READ.bits();
        const WRITE = Touch::WRITE.bits();
        /// Something depends on the address, but gains no access to the memory.
        const COMPARE = 1 << 2;
        /// A copy outlives the call.
        const LEAK = 1 << 3;
    }
}

impl Handling {
    pub(super) fn of(touch: Touch) -> Self {
        Self::from_bits_truncate(touch.bits())
    }

    pub(super) fn touch(self) -> Touch {
        Touch::from_bits_truncate(self.bits())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Conduct {
    pub(super) hazards: Hazards,
    /// `operands` is the memory behind the function's parameters.
    pub(super) effects: Effects,
    pub(super) never_returns: bool,
    /// For the parameters that [`Origins`] tells apart.
    pub(super) params: SmallVec<[Handling; 16]>,
}

/// A call, and the most that its attributes and those of its callee let it do.
pub(super) struct Call {
    pub(super) hazards: Hazards,
    pub(super) effects: Effects,
    pub(super) pointers: Vec<PointerArgument>,
    /// Whether the caller returns only after this call has.
    pub(super) precedes_return: bool,
}

pub(super) struct PointerArgument {
    pub(super) index: usize,
    pub(super) origins: Origins,
    pub(super) handling: Handling,
}

impl Conduct {
    /// Notes an access through a pointer with these origins.
    pub(super) fn add_access(&mut self, origins: Origins, touch: Touch) {
        if origins.may_be_parameter() {
            self.effects.operands |= touch;
        }
        if origins.may_be_elsewhere() {
            self.effects.elsewhere |= touch;
        }
        self.add_handling(origins, Handling::of(touch));
    }

    pub(super) fn add_handling(&mut self, origins: Origins, handling: Handling) {
        origins.params().for_each(|index| self.params[index] |= handling);
    }

    /// Notes effects that go through no operand. They can reach the memory behind a parameter by a
    /// copy of it that has escaped.
    pub(super) fn add_distant_effects(&mut self, effects: Effects) {
        self.effects.operands |= effects.elsewhere;
        self.effects.elsewhere |= effects.elsewhere;
        self.effects.inaccessible |= effects.inaccessible;
    }

    /// `callee` is what is known of the callee's body.
    pub(super) fn add_call(&mut self, call: &Call, callee: Option<&Self>) {
        let known = callee.map_or(Effects::ANY, |callee| callee.effects);
        // What was inaccessible to one source file, such as the heap of `malloc`, is ordinary
        // memory once the module has the callee's body. The callee's attributes still call it
        // inaccessible, so it counts as both.
        let denied = callee.map_or(Touch::empty(), |_| known.elsewhere - call.effects.elsewhere);
        let revealed = denied & call.effects.inaccessible;
        let effects = Effects {
            operands: call.effects.operands & known.operands,
            elsewhere: (call.effects.elsewhere & known.elsewhere) | revealed,
            inaccessible: (call.effects.inaccessible & known.inaccessible) | revealed,
        };
        self.add_distant_effects(effects);
        self.hazards |= call.hazards & callee.map_or(Hazards::all(), |callee| callee.hazards);
        self.never_returns |=
            call.precedes_return && callee.is_some_and(|callee| callee.never_returns);
        for argument in &call.pointers {
            let known = callee.and_then(|callee| callee.params.get(argument.index).copied());
            let handling = argument.handling & known.unwrap_or(Handling::all());
            self.add_access(argument.origins, handling.touch() & effects.operands);
            // The copy may come back as the result or from memory, and be used for anything.
            let has_leaked = handling.contains(Handling::LEAK);
            let rest = if has_leaked { Handling::all() } else { handling & Handling::COMPARE };
            self.add_handling(argument.origins, rest);
        }
    }
}
