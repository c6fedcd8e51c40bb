//! Dice pools, and the seeded streams that roll them.

mod die;
pub mod exact;
mod keep;
mod pool;
mod sample;
mod stream;
mod sum;
#[cfg(test)]
mod tests;

pub use die::{Die, Threshold, face_as_total, read_faces, total_as_face};
pub use pool::{End, Pool, Suffix};
pub use sample::{Fate, RolledDie};
pub use stream::{Faces, Stream, StreamKey};
pub use sum::Dice;
