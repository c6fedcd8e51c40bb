//! What an entry or formula was meant as. These look at the draft, and at most report a problem.

pub mod company;
pub mod entry;
pub mod figures;
pub mod misspelt;
pub mod origins;
pub mod stacks;
