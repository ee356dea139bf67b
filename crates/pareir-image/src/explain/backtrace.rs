//! Reads the addresses of a backtrace, in whichever way a tool has printed them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::explainer::Caller;
use super::{Answer, Explainer};

/// A program is loaded at a multiple of this.
const PAGE_BYTES: u64 = 4096;

impl Explainer<'_> {
    /// The address that `word` gives, as in `0x1f4`, `1f4` or `main+0x1c`.
    pub fn parse_address(&self, word: &str) -> Option<u64> {
        match word.rsplit_once('+') {
            Some((symbol, offset)) => self.address_of(symbol)?.checked_add(hexadecimal(offset)?),
            None if word.starts_with(|first: char| first.is_ascii_digit()) => {
                u64::from_str_radix(word.trim_start_matches("0x"), 16).ok()
            }
            None => None,
        }
    }

    /// An answer for each of `addresses` that is in the code. One that follows a call of the
    /// function before it in the list is taken for its return address.
    pub fn explain_addresses(&self, addresses: &[u64]) -> Vec<Option<Answer>> {
        let addresses =
            Vec::from_iter(addresses.iter().map(|address| address & !u64::from(self.map.is_thumb)));
        let mut calls = Vec::new();
        let mut callee = None;
        for &address in &addresses {
            let call = callee.and_then(|callee| self.call_before(address, callee));
            callee = Some(self.map.function_at(call.map_or(address, |call| call.range.start)));
            calls.push(call);
        }

        let mut answers = Vec::new();
        let mut caller: Option<Caller<'_>> = None;
        for (&address, call) in addresses.iter().zip(calls).rev() {
            let explained =
                self.explain(call.map_or(address, |call| call.range.start), caller.as_ref());
            let (answer, chains) = explained.unzip();
            caller = call.zip(chains).map(|(call, chains)| self.as_caller(call, chains));
            answers.push(answer);
        }
        answers.into_iter().rev().collect()
    }

    /// An answer for each of `lines` that has an address in the code, or names a shared function.
    /// Unless the `load_address` is given, it is the one at which the most addresses follow calls.
    pub fn explain_lines(&self, lines: &[&str], load_address: Option<u64>) -> Vec<Option<Answer>> {
        let numbers = lines.iter().filter_map(|line| words(line).find_map(hexadecimal));
        let load_address =
            load_address.unwrap_or_else(|| self.guess_load_address(&numbers.collect()));
        let found = Vec::from_iter(lines.iter().map(|line| self.address_in(line, load_address)));

        // Some tools repeat an address for each function that is inlined there.
        let mut frames: Vec<(usize, u64)> = Vec::new();
        for (number, address) in
            found.iter().enumerate().filter_map(|(number, &address)| Some((number, address?)))
        {
            let is_recursion = || {
                self.call_before(address, self.map.function_at(address))
                    .is_some_and(|call| call.target.is_some())
            };
            if frames.last().is_none_or(|&(_, last)| last != address) || is_recursion() {
                frames.push((number, address));
            }
        }
        let mut answers = Vec::from_iter(lines.iter().zip(&found).map(|(line, address)| {
            let mut named =
                words(line).filter_map(|word| self.map.function_at(self.address_of(word)?));
            let shared = named.find(|&function| address.is_none() && self.is_shared(function));
            shared.map(|function| self.whole_function(function))
        }));
        let explained =
            self.explain_addresses(&Vec::from_iter(frames.iter().map(|&(_, address)| address)));
        frames
            .into_iter()
            .zip(explained)
            .for_each(|((number, _), answer)| answers[number] = answer);
        answers
    }

    /// The address of the frame on `line`. Outside the code it is in another file, such as libc.
    fn address_in(&self, line: &str, load_address: u64) -> Option<u64> {
        let first = words(line).find_map(|word| {
            self.parse_address(word)
                .filter(|_| word.contains('+'))
                .or_else(|| Some(hexadecimal(word)?.wrapping_sub(load_address)))
        });
        // Such a line has the arguments of a call, whose values mean nothing here.
        first.filter(|_| !line.split("0x").next().unwrap_or_default().contains(" ("))
    }

    fn guess_load_address(&self, addresses: &FxHashSet<u64>) -> u64 {
        let mut returns = FxHashMap::<u64, Vec<u64>>::default();
        for call in self.map.calls.iter().filter(|call| !call.is_jump) {
            returns.entry(call.range.end % PAGE_BYTES).or_default().push(call.range.end);
        }
        let mut votes = FxHashMap::<u64, usize>::default();
        for address in addresses.iter().map(|address| address & !u64::from(self.map.is_thumb)) {
            let candidates = returns.get(&(address % PAGE_BYTES)).into_iter().flatten();
            candidates
                .filter_map(|&end| address.checked_sub(end))
                .for_each(|load| *votes.entry(load).or_default() += 1);
        }
        // A single address fits by chance, and so do a few if the program was not moved at all.
        let in_place =
            addresses.iter().filter(|&&address| self.map.function_at(address).is_some()).count();
        let best = votes
            .into_iter()
            .filter(|&(_, count)| count > in_place.max(1))
            .max_by_key(|&(load, count)| (count, load));
        best.map_or(0, |(load, _)| load)
    }
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_.$+".contains(letter))
}

fn hexadecimal(word: &str) -> Option<u64> {
    u64::from_str_radix(word.strip_prefix("0x")?, 16).ok()
}
