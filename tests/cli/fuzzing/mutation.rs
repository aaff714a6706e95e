//! Mutates a file in the ways that typing, scripts and broken copies do.

use std::ops::Range;

use fastrand::Rng;

/// Boundary values of each number type, and near misses.
const NUMBERS: &str = "0 -0 -1 1 2 0.5 1e-9 1e-320 90 -180 255 256 -129 360 4294967295 4294967296 \
    9223372036854775808 18446744073709551616 1e30 -1e39 1e308 NaN inf -inf 1,5 1. 0x10 -";
const SCRAPS: [&str; 20] = [
    "(", ")", "[", "]", "{", "}", "\"", "\"\"", ",", ";", ":", "\n", "\\", "/*", "<", "null", "[]",
    "é", "東", "\u{2212}",
];

/// A copy of `sample` with one to three faults.
pub fn mutated(sample: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..rng.usize(1..=3) {
        let (part, new) = change(&bytes, rng);
        bytes.splice(part, new);
    }
    bytes
}

/// Most changes leave the syntax whole, and so reach the code behind the parser.
fn change(bytes: &[u8], rng: &mut Rng) -> (Range<usize>, Vec<u8>) {
    let number = |rng: &mut Rng| any_run(bytes, rng, |it| b"0123456789.-".contains(&it));
    let word = |rng: &mut Rng| any_run(bytes, rng, |it| it.is_ascii_alphabetic() || it == b'_');
    let line = |rng: &mut Rng| any_run(bytes, rng, |it| it != b'\n');
    let at = rng.usize(..=bytes.len());
    let ahead = at..bytes.len().min(at + rng.usize(1..9));
    match rng.u8(..20) {
        0..6 => (number(rng), rng.choice(Vec::from_iter(NUMBERS.split(' '))).unwrap_or("").into()),
        6..10 => (number(rng), bytes[number(rng)].to_vec()),
        10..12 => (word(rng), bytes[word(rng)].to_vec()),
        12 => (word(rng), Vec::new()),
        13 => (line(rng), Vec::new()),
        14 => (line(rng), bytes[line(rng)].to_vec()),
        15 => (any_brackets(bytes, rng), Vec::new()),
        16 => (at..at, SCRAPS[rng.usize(..SCRAPS.len())].into()),
        17 => (ahead.clone(), ahead.map(|_| rng.u8(..)).collect()),
        18 => (ahead, Vec::new()),
        _ => (at..bytes.len(), Vec::new()),
    }
}

/// A random maximal run of bytes of one kind.
fn any_run(bytes: &[u8], rng: &mut Rng, is_of_kind: impl Fn(u8) -> bool) -> Range<usize> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for run in bytes.chunk_by(|&a, &b| is_of_kind(a) == is_of_kind(b)) {
        runs.extend(is_of_kind(run[0]).then_some(start..start + run.len()));
        start += run.len();
    }
    rng.choice(runs).unwrap_or_default()
}

/// What lies between one pair of brackets or quotation marks.
fn any_brackets(bytes: &[u8], rng: &mut Rng) -> Range<usize> {
    let start = any_run(bytes, rng, |it| b"([{\"".contains(&it)).end;
    let mut depth = 0;
    let length = bytes[start..].iter().position(|byte| {
        depth += i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
        depth < 0 || (*byte == b'"' && bytes[..start].ends_with(b"\""))
    });
    start..start + length.unwrap_or(0)
}
