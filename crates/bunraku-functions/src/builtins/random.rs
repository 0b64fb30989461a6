//! `fqdn_rand`, and the Mersenne Twister (MT19937) as Ruby seeds and draws from it.

use super::Overloads;
use super::number::narrow;
use crate::{Host, builtin, ruby};
use bunraku_value::text::leading_integer;
use bunraku_value::{Result, Value, bail, ops};
use md5::{Digest, Md5};

pub const OVERLOADS: Overloads = &[FQDN_RAND];

/// A number below `max` that depends only on the node's name, `max` and the seed.
#[builtin(legacy)]
fn fqdn_rand(
    host: &mut dyn Host,
    max: &Value,
    seed: Option<&Value>,
    downcase: Option<&Value>,
    _ignored: &[Value],
) -> Result<i64> {
    let max = match max {
        Value::Int(max) => i128::from(*max),
        Value::Float(max) => *max as i128,
        Value::Str(max) => leading_integer(max),
        other => bail!("fqdn_rand() expects a number, got {}", ops::label(other)),
    };
    let max = narrow(max)?;
    if max <= 0 {
        bail!("invalid argument - {max}");
    }
    let facts = host.facts();
    let mut fqdn = facts.as_hash().and_then(|facts| facts.get("networking")?.as_hash()?.get("fqdn")).cloned();
    if downcase.is_some_and(Value::is_truthy) {
        let Some(Value::Str(name)) = fqdn else { bail!("fqdn_rand() cannot downcase a missing networking.fqdn fact") };
        fqdn = Some(name.to_lowercase().into());
    }
    let key = ruby::join(&[fqdn.into(), max.into(), seed.cloned().into()], ":")?.to_s();
    Ok(Twister::new(u128::from_be_bytes(Md5::digest(key).into())).up_to(max as u64 - 1) as i64)
}

const WORDS: usize = 624;

const UNSEEDED: [u32; WORDS] = {
    let (mut state, mut index) = ([19_650_218; WORDS], 1);
    while index < WORDS {
        state[index] = scramble(state[index - 1], 1_812_433_253).wrapping_add(index as u32);
        index += 1;
    }
    state
};

const fn scramble(word: u32, factor: u32) -> u32 {
    (word ^ (word >> 30)).wrapping_mul(factor)
}

struct Twister {
    state: [u32; WORDS],
    position: usize,
}

impl Twister {
    fn new(seed: u128) -> Twister {
        let length = (128 - seed.leading_zeros()).div_ceil(32).max(1);
        let mut parts = (0..length).map(|part| ((seed >> (32 * part)) as u32).wrapping_add(part)).cycle();
        let mut mix_in =
            |word: u32, previous| (word ^ scramble(previous, 1_664_525)).wrapping_add(parts.next().unwrap_or(0));
        let spread = |word: u32, previous, index| (word ^ scramble(previous, 1_566_083_941)).wrapping_sub(index as u32);
        // Two passes, one to mix the seed in and one to spread it; each wraps around past the first word.
        let mut state = UNSEEDED;
        (1..WORDS).for_each(|index| state[index] = mix_in(state[index], state[index - 1]));
        state[1] = mix_in(state[1], state[WORDS - 1]);
        (2..WORDS).for_each(|index| state[index] = spread(state[index], state[index - 1], index));
        state[1] = spread(state[1], state[WORDS - 1], 1);
        state[0] = 1 << 31;
        Twister { state, position: 0 }
    }

    fn next_word(&mut self) -> u32 {
        let at = |offset| self.state[(self.position + offset) % WORDS];
        let joined = at(0) & (1 << 31) | at(1) & !(1 << 31);
        let mut word = at(397) ^ (joined >> 1) ^ if joined & 1 == 1 { 0x9908_b0df } else { 0 };
        self.state[self.position] = word;
        self.position = (self.position + 1) % WORDS;
        word ^= word >> 11;
        word ^= (word << 7) & 0x9d2c_5680;
        word ^= (word << 15) & 0xefc6_0000;
        word ^ (word >> 18)
    }

    /// Draws as many bits as `limit` has, the high word first, and starts again as soon as they exceed it.
    fn up_to(&mut self, limit: u64) -> u64 {
        let mask = u64::MAX.unbounded_shr(limit.leading_zeros());
        loop {
            let high = if mask >> 32 == 0 { 0 } else { u64::from(self.next_word()) << 32 & mask };
            if high <= limit {
                let number = (high | u64::from(self.next_word())) & mask;
                if number <= limit {
                    return number;
                }
            }
        }
    }
}
