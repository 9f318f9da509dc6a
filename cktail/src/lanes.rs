//! The sets of requests and responses that may pair up.

use std::time::Duration;

use lts::{EventId, Groups, Kind, Log, Meter, Stop, Timestamp};

use crate::channels::Channels;

/// A request or response. It repeats a little of its event, since a lane is scattered over the
/// log and looking each event up would miss the cache.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) id: EventId,
    pub(crate) is_request: bool,
    is_timed: bool,
    time: Timestamp,
}

impl Member {
    /// The time from `earlier` to this; `None` unless both have a time.
    pub(crate) fn since(&self, earlier: &Self) -> Option<Duration> {
        (self.is_timed && earlier.is_timed).then(|| self.time.since(earlier.time))
    }
}

/// Calls `visit` with each lane, in the order of the log: the events with one channel, client and
/// exchange id, and one session id if all of them have one.
pub(crate) fn for_each(
    log: &Log,
    channels: &Channels,
    meter: &mut Meter,
    mut visit: impl FnMut(&[Member]),
) -> Result<(), Stop> {
    let members = log.events().iter().enumerate().filter_map(|(index, event)| {
        let message = log.message(event.message);
        let (is_request, forward) = match message.kind {
            Kind::Request if !message.one_way || event.exchange.is_some() => {
                (true, event.from <= event.to)
            }
            Kind::Response => (false, event.to <= event.from),
            _ => return None,
        };
        let id = EventId::new(index);
        let time = event.time().unwrap_or(Timestamp::from_nanos(0));
        let member = Member { id, is_request, is_timed: event.time().is_some(), time };
        Some((2 * channels.of(id) + usize::from(forward), member))
    });
    let has_ids = log.events().iter().any(|e| e.exchange.is_some() || e.session.is_some());
    let (mut keyed, mut part) = (Vec::new(), Vec::new());
    for lane in Groups::by_key(2 * channels.len(), members).iter().filter(|lane| !lane.is_empty()) {
        meter.tick(lane.len() as u64)?;
        if !has_ids {
            visit(lane);
            continue;
        }
        let events = lane.iter().map(|member| log.event(member.id));
        let by_session = events.clone().all(|event| event.session.is_some());
        keyed.clear();
        keyed.extend(events.map(|e| (e.exchange, e.session.filter(|_| by_session))).zip(0u32..));
        keyed.sort();
        for run in keyed.chunk_by(|a, b| a.0 == b.0) {
            part.clear();
            part.extend(run.iter().map(|&(_, at)| lane[at as usize]));
            visit(&part);
        }
    }
    Ok(())
}
