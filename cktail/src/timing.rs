//! The time limits of ordering, pairing and sessions.

use std::time::Duration;

use lts::{Event, Timestamp};

/// How close in time events must be to belong together.
///
/// ```
/// let mut timing = cktail::Timing::default();
/// timing.window = std::time::Duration::from_secs(1);
/// let learner = cktail::Learner::new().timing(timing);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// How soon after its last event a component must act for that alone to continue the
    /// session. 100 ms: a program reacts within it, and a person does not.
    pub window: Duration,
    /// How long after data reaches a component its passing that data on continues the session.
    /// 1 s: shared data is stronger evidence than time alone, but common values recur by chance.
    pub data_window: Duration,
    /// How long a request waits for a response, and a dialogue for its next command, where no
    /// connection is named. 60 s, a usual timeout of clients and proxies.
    pub timeout: Duration,
    /// How much earlier than its request a response may be stamped, if the input lists the
    /// request first. Otherwise a tenth of this applies. 1 s.
    pub skew: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            window: Duration::from_millis(100),
            data_window: Duration::from_secs(1),
            timeout: Duration::from_secs(60),
            skew: Duration::from_secs(1),
        }
    }
}

/// The time of each event; one that has none takes that of the event before it.
pub(crate) fn times(events: &[Event]) -> impl Iterator<Item = Timestamp> {
    let first = events.iter().find_map(Event::time).unwrap_or(Timestamp::from_nanos(0));
    events.iter().scan(first, |now, event| {
        *now = event.time().unwrap_or(*now);
        Some(*now)
    })
}
