//! Writes any number of characters in constant memory, on all cores, in order.

use std::ops::Range;

use rayon::prelude::*;

use super::Done;
use super::output::Output;
use super::progress::Progress;
use crate::diagnostic::Problem;
use crate::eval::Outcome;
use crate::play::{Generator, Maker, Past};
use crate::sheet::Printer;

/// A batch this small is done before threads could start.
const SMALL: u64 = 16;
/// Pieces grow until they come to about this many bytes.
const PIECE_BYTES: u64 = 200_000;
const PIECES_FOR_EACH_THREAD: u64 = 4;

/// Some characters, and the problem that stopped them short, if any.
fn piece(generator: &Generator, printer: &Printer, range: Range<u64>) -> (Vec<u8>, Option<Problem>) {
    let mut part = printer.part(range.start == 0);
    let mut write = |maker: &mut Maker, index| -> Outcome<()> {
        maker.alone(index)?;
        if printer.format().explains() {
            maker.party.past = Past::new(vec![maker.party.narrate()]);
        }
        for member in maker.party.machine.run.members.indices().skip(1) {
            if !maker.party.machine.run.members[member].retired {
                part.member(&mut maker.party.member(member))?;
            }
        }
        Ok(())
    };
    let written = generator.start().and_then(|mut maker| {
        if printer.format().explains() {
            maker.keep_trace();
        }
        range.into_iter().try_for_each(|index| write(&mut maker, index))?;
        super::generate::tell_extra_dice(maker.party.machine.source.check_faces()?);
        Ok(())
    });
    (part.finish(), written.err())
}

pub fn write(
    generator: &Generator,
    printer: &Printer,
    count: u64,
    output: &mut Output,
    mut progress: Progress,
) -> Done<Option<Problem>> {
    let (mut done, mut size) = (0, SMALL);
    while done < count {
        let pieces = if done == 0 { 1 } else { rayon::current_num_threads() as u64 * PIECES_FOR_EACH_THREAD };
        let start = |piece: u64| done.saturating_add(piece * size).min(count);
        let ranges: Vec<Range<u64>> =
            (0..pieces).map(|piece| start(piece)..start(piece + 1)).filter(|range| !range.is_empty()).collect();
        let make = |range| piece(generator, printer, range);
        let written: Vec<_> = if done == 0 || printer.needs_order() {
            ranges.into_iter().map(make).collect()
        } else {
            ranges.into_par_iter().map(make).collect()
        };
        done = start(pieces);
        size = (PIECE_BYTES * size / written[0].0.len().max(1) as u64).clamp(SMALL, size * 2).min(PIECE_BYTES);
        for (bytes, problem) in written {
            output.write(bytes)?;
            if problem.is_some() {
                return Ok(problem);
            }
        }
        progress.set(done, count);
    }
    Ok(None)
}
