//! Dense 32-bit ids, one type for each kind of thing.

use std::fmt;
use std::num::NonZeroU32;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        // Holds the index plus one, so that an `Option` of it is four bytes too.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            /// The id with this index, if the index is below `u32::MAX`.
            #[inline]
            pub fn try_new(index: usize) -> Option<Self> {
                u32::try_from(index).ok()?.checked_add(1).and_then(NonZeroU32::new).map(Self)
            }

            /// The id with this index.
            ///
            /// # Panics
            /// If the index is `u32::MAX` or more.
            #[inline]
            pub fn new(index: usize) -> Self {
                Self::try_new(index).expect("an id's index is below u32::MAX")
            }

            /// The index, from 0.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_u32(self.0.get() - 1)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::try_new(u32::deserialize(deserializer)? as usize)
                    .ok_or_else(|| de::Error::custom("id out of range"))
            }
        }
    )*};
}

ids! {
    /// A state of an [`Lts`](crate::Lts).
    StateId;
    /// A transition of an [`Lts`](crate::Lts), numbered in the order of insertion.
    TransitionId;
    /// A label in the alphabet of an [`Lts`](crate::Lts).
    AtomId;
    /// A set of labels of an [`Lts`](crate::Lts).
    LabelSetId;
    /// A string interned in a [`Log`](crate::Log).
    Symbol;
    /// A distinct parameter, name and value together, of a [`Log`](crate::Log).
    FieldId;
    /// A distinct message of a [`Log`](crate::Log). Many events can carry it.
    MessageId;
    /// An event of a [`Log`](crate::Log).
    EventId;
    /// A sender or receiver in a [`Log`](crate::Log).
    ComponentId;
    /// An input that a [`Log`](crate::Log) was read from.
    SourceId;
    /// A session of a [`System`](crate::System).
    SessionId;
}
