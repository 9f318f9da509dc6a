//! A few events for much encrypted data.

use crate::capture::sink::Stamp;
use crate::capture::wire::{Side, Wire};

/// How long one event stands for the data of its direction.
const PERIOD_MILLIS: i64 = 10_000;

#[derive(Default)]
pub(in crate::capture) struct Pace {
    last: [Option<Stamp>; 2],
    is_unanswered: bool,
}

impl Pace {
    /// Gives an event if the sender has had none lately, or if it answers the client's.
    pub(in crate::capture) fn data(&mut self, protocol: &'static str, wire: &mut Wire<'_>) {
        let is_client = wire.side == Side::Client;
        let is_due = |last| wire.stamp.millis_since(last) >= PERIOD_MILLIS;
        if self.last[wire.side].is_none_or(is_due) || self.is_unanswered && !is_client {
            (self.last[wire.side], self.is_unanswered) = (Some(wire.stamp), is_client);
            let record = wire.record(wire.side.kind(), protocol, "ApplicationData");
            wire.push(record.encrypted(true).exchange("data"));
        }
    }

    pub(super) fn has_client_spoken(&self) -> bool {
        self.last[Side::Client].is_some()
    }
}
