//! Composition, hiding, renaming, and making systems explicit.

use std::collections::BTreeSet;

use lts::{Actions, Atom, AtomId, Budget, Labelled, Lts, StateId, Stop, TransitionSystem};
use proptest::prelude::*;

use crate::formats::listing;
use crate::naive::{self, Edge, Labels, SETS, model};

/// The transitions that leave `state`, as a checker sees them and as `to_lts` does.
fn leaving<S: Actions>(view: &S, state: &S::State) -> Vec<(Labels, S::State)> {
    let alphabet = view.alphabet();
    let seen = |(label, target)| {
        let holds = |atom: &&Atom| view.holds(state, &label, &view.resolve(atom).unwrap());
        let tested: Labels = alphabet.iter().filter(holds).map(ToString::to_string).collect();
        let mut listed = Labels::new();
        view.for_each_action(&label, &mut |id| {
            listed.insert(alphabet[id.index()].to_string());
        });
        assert_eq!(tested, listed);
        (tested, target)
    };
    view.successors(state).map(seen).collect()
}

fn product(
    a: &Lts,
    b: &Lts,
    sync: &Labels,
    (p, q): (usize, usize),
) -> Vec<(Labels, (usize, usize))> {
    let key = |edge: &Edge| if naive::is_silent(&edge.1) { Labels::new() } else { &edge.1 & sync };
    let from =
        |model, state| Vec::from_iter(naive::edges(model).into_iter().filter(|e| e.0 == state));
    let (ours, theirs) = (from(a, p), from(b, q));
    let mut moves = Vec::new();
    moves.extend(ours.iter().filter(|e| key(e).is_empty()).map(|e| (e.1.clone(), (e.2, q))));
    moves.extend(theirs.iter().filter(|e| key(e).is_empty()).map(|e| (e.1.clone(), (p, e.2))));
    for x in ours.iter().filter(|edge| !key(edge).is_empty()) {
        moves.extend(theirs.iter().filter(|y| key(x) == key(y)).map(|y| (&x.1 | &y.1, (x.2, y.2))));
    }
    moves.sort();
    moves
}

fn names(model: &Lts) -> Labels {
    model.atoms().map(ToString::to_string).collect()
}

/// Counts up to a limit from each of its starts. `even` is a proposition on states.
struct Counter {
    starts: Vec<u32>,
    limit: u32,
}

impl TransitionSystem for Counter {
    type State = u32;
    type Label = ();

    fn initial_states(&self) -> impl Iterator<Item = u32> {
        self.starts.iter().copied()
    }

    fn successors<'a>(&'a self, state: &u32) -> impl Iterator<Item = ((), u32)> + use<'a> {
        (*state < self.limit).then_some(((), state + 1)).into_iter()
    }
}

impl Labelled for Counter {
    type Prop = usize;

    fn resolve(&self, atom: &Atom) -> Option<usize> {
        self.propositions().iter().position(|known| known == atom)
    }

    fn holds(&self, from: &u32, (): &(), prop: &usize) -> bool {
        *prop == 0 || from.is_multiple_of(2)
    }

    fn holds_in_deadlock(&self, state: &u32, prop: &usize) -> bool {
        *prop == 1 && state.is_multiple_of(2)
    }

    fn propositions(&self) -> Vec<Atom> {
        vec!["tick".into(), "even".into()]
    }
}

impl Actions for Counter {
    fn alphabet(&self) -> Vec<Atom> {
        vec!["tick".into()]
    }

    fn for_each_action(&self, (): &(), visit: &mut impl FnMut(AtomId)) {
        visit(AtomId::new(0));
    }
}

#[test]
fn propositions_on_states_pass_through_views() {
    let driver = Lts::from_aut("des (0,3,4)\n(0,go,1)\n(1,tick,2)\n(2,tick,3)").unwrap();
    let view = Counter { starts: vec![0], limit: 9 }.parallel(driver).hide(["tick"]).unwrap();
    assert!(view.resolve(&"tick".into()).is_none());
    let expected = ["0 even;go 1", "1 even;tau 2", "2 tau 3", "3 even 3"];
    assert_eq!(listing(&view.to_lts(&Budget::new()).unwrap()), expected);
}

#[test]
fn any_system_can_be_made_explicit() {
    let labels = |from: &u32, (): &()| [Atom::with_args("from", [from.to_string()])];
    let explore = |counter, budget| Lts::explore(&counter, &budget, labels);
    let two = explore(Counter { starts: vec![0, 1], limit: 1 }, Budget::new()).unwrap();
    assert_eq!(listing(&two), ["0 from(0) 2", "1 from(0) 2", "0  2"]);
    let endless = Counter { starts: vec![0], limit: u32::MAX };
    assert_eq!(explore(endless, Budget::new().states(50)), Err(Stop::States(50)));
}

#[test]
fn a_name_selects_a_family_or_one_label() {
    let model = Lts::from_aut("des (0,3,1)\n(0,s(1),0)\n(0,s(2),0)\n(0,r,0)").unwrap();
    let shown = |view: lts::Relabelled<&Lts>| listing(&view.to_lts(&Budget::new()).unwrap());
    assert_eq!(shown((&model).hide(["s(1)"]).unwrap()), ["0 tau 0", "0 s(2) 0", "0 r 0"]);
    assert_eq!(shown((&model).hide_except(["s"]).unwrap()), ["0 s(1) 0", "0 s(2) 0", "0 tau 0"]);
    let swapped = (&model).rename([("s", "r"), ("r", "s")]).unwrap();
    assert_eq!(shown(swapped), ["0 r(1) 0", "0 r(2) 0", "0 s 0"]);
    assert_eq!(model.hide(["z"]).unwrap_err().to_string(), "no label is named `z`");
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn composition_follows_its_definition(a in model(3, SETS), b in model(3, SETS), chosen in prop::collection::btree_set("[abc]", 0..3)) {
        let chosen = &chosen & &(&names(&a) | &names(&b));
        for (view, sync) in [
            ((&a).parallel(&b), &names(&a) & &names(&b)),
            ((&a).interleave(&b), Labels::new()),
            ((&a).parallel_on(&b, &chosen).unwrap(), chosen.clone()),
        ] {
            let index = |(p, q): (StateId, StateId)| (p.index(), q.index());
            let mut pending = vec![(a.initial(), b.initial())];
            let (mut seen, mut expected) = (BTreeSet::new(), Vec::new());
            while let Some(state) = pending.pop() {
                if seen.insert(state) {
                    let mut moves = leaving(&view, &state);
                    moves.sort();
                    pending.extend(moves.iter().map(|step| step.1));
                    expected.extend(moves.iter().map(|step| step.0.clone()));
                    let moves: Vec<_> = moves.into_iter().map(|(labels, to)| (labels, index(to))).collect();
                    prop_assert_eq!(moves, product(&a, &b, &sync, index(state)));
                }
            }
            let explicit = view.to_lts(&Budget::new()).unwrap();
            prop_assert_eq!(explicit.state_count(), seen.len());
            let mut found: Vec<Labels> = naive::edges(&explicit).into_iter().map(|e| e.1).collect();
            found.sort();
            expected.sort();
            prop_assert_eq!(found, expected);
        }
    }

    #[test]
    fn relabelling_follows_its_definition(model in model(4, SETS)) {
        let image = |name: &str| (name != "a").then(|| name.replace('c', "b"));
        let view = (&model).relabel(|atom| image(&atom.name).map(Atom::new));
        for state in model.states() {
            let expected = leaving(&model, &state).into_iter().map(|(labels, target)| {
                let left: Labels = labels.iter().filter_map(|name| image(name)).collect();
                (if left.is_empty() && !labels.is_empty() { ["tau".into()].into() } else { left }, target)
            });
            prop_assert_eq!(leaving(&view, &state), expected.collect::<Vec<_>>());
        }
    }

    #[test]
    fn copies_behave_as_their_original(model in model(5, SETS)) {
        let explicit = model.to_lts(&Budget::new()).unwrap();
        prop_assert!(naive::are_bisimilar(&model, &explicit, lts::Equivalence::Strong));
        let initial = (model.initial().index() as u32).into();
        prop_assert_eq!(Lts::from_petgraph(&model.to_petgraph(), initial, Clone::clone), model);
    }
}
