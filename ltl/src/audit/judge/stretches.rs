//! Cutting a component's events into the stretches of a scope.

use lts::{Component, EventId};

use super::Halt;
use crate::audit::completion::CompletedSystem;
use crate::audit::rules::{Scope, Stretch};

/// Calls `visit` with the events of each stretch, in order, and the move of each.
pub(super) fn for_each_stretch(
    completed: &CompletedSystem<'_>,
    component: &Component,
    scope: Scope,
    mut visit: impl FnMut(&[EventId], &[u32]) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let (recorded, traces) = (&completed.recorded, component.traces());
    let taken = completed.taken(component.id());
    let mut steps = traces.items().iter().map(|step| step.event).zip(taken.iter().copied());
    let (mut events, mut moves) = (Vec::new(), Vec::new());
    let key = |event| match scope {
        Scope::Connection => recorded.link(Stretch::Connection, event),
        Scope::Peer => recorded.link(Stretch::Peer, event),
        _ => recorded.system.request_of(event).unwrap_or(event).index(),
    };
    match scope {
        Scope::Event => steps.try_for_each(|(event, id)| visit(&[event], &[id])),
        Scope::Session | Scope::SomeSession => (0..traces.len()).try_for_each(|trace| {
            events.clear();
            events.extend(traces.get(trace).iter().map(|step| step.event));
            visit(&events, &taken[traces.range(trace)])
        }),
        Scope::Exchange | Scope::Connection | Scope::Peer => {
            let mut keyed: Vec<_> =
                steps.map(|(event, id)| (key(event) as u32, event, id)).collect();
            keyed.sort_unstable_by_key(|&(key, event, _)| {
                u64::from(key) << 32 | event.index() as u64
            });
            keyed.chunk_by(|a, b| a.0 == b.0).try_for_each(|chunk| {
                events.clear();
                moves.clear();
                events.extend(chunk.iter().map(|&(_, event, _)| event));
                moves.extend(chunk.iter().map(|&(.., id)| id));
                visit(&events, &moves)
            })
        }
    }
}
