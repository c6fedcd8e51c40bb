//! Indexes that cannot be mixed up.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        index_vec::define_index_type! {
            $(#[$doc])*
            pub struct $name = u32;
            MAX_INDEX = u32::MAX as usize;
            DISABLE_MAX_INDEX_CHECK = true;
        }

        impl $name {
            /// The id that a run-time value holds in its low half.
            #[inline]
            pub fn of(value: i64) -> Self {
                Self::from_raw(value as u32)
            }

            #[inline]
            pub fn value(self) -> i64 {
                self.raw().into()
            }
        }
    )*};
}

ids! {
    /// A stat or a formula without inputs.
    ValueId,
    FunctionId,
    TableId,
    /// An item or feature.
    ThingId,
    FieldId,
    SlotId,
    /// A named roll that things have bonuses to.
    RollId,
    /// A list of steps.
    RoutineId,
    ChoiceId,
    KindId,
    /// A step's name, which keys its dice.
    StreamId,
    /// A place in the frame of a function or routine.
    LocalId,
    MemberId,
}

impl ValueId {
    pub const NAME: Self = Self::from_raw_unchecked(0);
}

impl ChoiceId {
    pub const NAME: Self = Self::from_raw_unchecked(0);
}

impl FieldId {
    pub const NOTE: Self = Self::from_raw_unchecked(0);
    pub const PRICE: Self = Self::from_raw_unchecked(1);
    pub const FOR_SALE: Self = Self::from_raw_unchecked(2);
    pub const CONTAINS: Self = Self::from_raw_unchecked(3);
    pub const ON_GAIN: Self = Self::from_raw_unchecked(4);
    pub const ON_USE: Self = Self::from_raw_unchecked(5);
    pub const ON_DUPLICATE: Self = Self::from_raw_unchecked(6);
    /// The names of the fields above.
    pub const BUILT_IN: [&str; 7] = ["note", "price", "for_sale", "contains", "on_gain", "on_use", "on_duplicate"];
}

impl KindId {
    pub const PARTY: Self = Self::from_raw_unchecked(0);
    pub const CHARACTER: Self = Self::from_raw_unchecked(1);
}

impl LocalId {
    /// In a thing's formulas and steps, the thing itself.
    pub const IT: Self = Self::from_raw_unchecked(0);
}

impl MemberId {
    /// The holder of the party's own stats and shared stock.
    pub const PARTY: Self = Self::from_raw_unchecked(0);
}
