//! ggrs's compression of a run of inputs.
//!
//! Each row is XORed with the one before and gets a 16-bit length, and the whole is run-length coded. A run starts
//! with a varint: `n << 1` before `n` plain bytes, `n << 2 | 1` for `n` zeros, or `n << 2 | 3` for `n` bytes of 255.

use ggrs::Frame;

use crate::input::Packed;

/// One frame's input: the [`Packed`] bytes of one player, or of every player in order.
pub type Row = Vec<u8>;

/// The most rows in one message, and on their way to a peer at once.
pub const WINDOW: usize = 256;

/// The most coded bytes in a datagram. With its header that stays under 1,200, which IP does not fragment.
const PAYLOAD: usize = 1_140;

/// The row of this many players who do nothing.
pub fn blank(players: usize) -> Row {
    vec![0; players * Packed::SIZE]
}

/// Codes the rows that follow `base`.
pub fn encode(base: &[u8], rows: &[Row]) -> Vec<u8> {
    let (mut plain, mut before) = (Vec::with_capacity(rows.len() * (2 + base.len())), base);
    for row in rows {
        plain.extend((row.len() as u16).to_le_bytes());
        plain.extend(row.iter().zip(before).map(|(new, old)| new ^ old));
        before = row;
    }
    bitfield_rle::encode(plain)
}

/// Codes rows in pieces that each fit a datagram and follow a blank row, so that any piece can be read alone.
/// Each comes with its first frame.
pub fn split(first: Frame, rows: &[Row]) -> Vec<(Frame, Vec<u8>)> {
    let Some(row) = rows.first() else { return Vec::new() };
    let coded = encode(&vec![0; row.len()], rows);
    if coded.len() <= PAYLOAD {
        return vec![(first, coded)];
    }
    let each = rows.len().div_ceil(coded.len().div_ceil(PAYLOAD));
    rows.chunks(each).zip((first..).step_by(each)).flat_map(|(rows, first)| split(first, rows)).collect()
}

/// The rows that follow `base`. `None` unless they are whole, of its size, and at most [`WINDOW`].
///
/// `bitfield_rle::decode` will not do for a peer's bytes: it allocates whatever a run claims, and panics on one
/// that is cut short.
pub fn decode(base: &[u8], mut coded: &[u8]) -> Option<Vec<Row>> {
    let stride = 2 + base.len();
    let mut plain = Vec::new();
    while !coded.is_empty() {
        let digits = coded.iter().take(3).position(|byte| byte & 0x80 == 0)? + 1;
        let run = coded.split_off(..digits)?.iter().rev().fold(0, |run, byte| run << 7 | usize::from(byte & 0x7f));
        let len = run >> (1 + (run & 1));
        if plain.len() + len > WINDOW * stride {
            return None;
        }
        match run & 3 {
            1 => plain.resize(plain.len() + len, 0),
            3 => plain.resize(plain.len() + len, 255),
            _ => plain.extend_from_slice(coded.split_off(..len)?),
        }
    }
    let mut row = base.to_vec();
    let next = |chunk: &[u8]| {
        let change = chunk.strip_prefix(&(row.len() as u16).to_le_bytes()).filter(|_| chunk.len() == stride)?;
        row.iter_mut().zip(change).for_each(|(byte, change)| *byte ^= change);
        Some(row.clone())
    };
    plain.chunks(stride).map(next).collect()
}
