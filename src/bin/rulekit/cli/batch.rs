//! Writes any number of characters in constant memory, on all cores, in order.

use std::ops::Range;

use rayon::prelude::*;
use rulekit::Batch;

use super::Done;
use super::output::Output;
use super::progress::Progress;

/// A batch this small is done before threads could start.
const SMALL: u64 = 16;
/// Pieces grow until they come to about this many bytes.
const PIECE_BYTES: u64 = 200_000;
const PIECES_FOR_EACH_THREAD: u64 = 4;

pub fn write(batch: &Batch, count: u64, mut output: Output, mut progress: Progress) -> Done {
    output.write(batch.head()?)?;
    let (mut done, mut size) = (0, SMALL);
    while done < count {
        let pieces = if done == 0 { 1 } else { rayon::current_num_threads() as u64 * PIECES_FOR_EACH_THREAD };
        let start = |piece: u64| done.saturating_add(piece * size).min(count);
        let ranges: Vec<Range<u64>> =
            (0..pieces).map(|piece| start(piece)..start(piece + 1)).filter(|range| !range.is_empty()).collect();
        let make = |range| batch.piece(range);
        let written: Vec<_> = if done == 0 || batch.needs_order() {
            ranges.into_iter().map(make).collect()
        } else {
            ranges.into_par_iter().map(make).collect()
        };
        done = start(pieces);
        size = (PIECE_BYTES * size / written[0].0.len().max(1) as u64).clamp(SMALL, size * 2).min(PIECE_BYTES);
        for (bytes, problem) in written {
            output.write(bytes)?;
            problem.map_or(Ok(()), Err)?;
        }
        progress.set(done, count);
    }
    drop(progress);
    output.write(batch.tail()?)?;
    output.finish()
}
