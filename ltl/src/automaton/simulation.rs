//! Reduction by direct simulation (Somenzi and Bloem).

use super::draft::{Crossing, Draft, Link};
use crate::TooComplex;
use crate::bdd::{Bdd, Bdds};

/// A round compares each link with each, so larger automata are only trimmed.
const MAX_LINKS: usize = 600;

/// A relation that is still shrinking after this many rounds is given up.
const MAX_ROUNDS: usize = 32;

/// Makes `draft` smaller without changing its language.
pub(super) fn reduce(draft: &mut Draft, bdds: &mut Bdds) -> Result<(), TooComplex> {
    for crossing in [Crossing::Accepting, Crossing::Rejecting] {
        draft.trim(crossing);
        if draft.link_count() <= MAX_LINKS
            && let Some(simulation) = Simulation::of(draft, bdds)?
        {
            simulation.apply(draft, bdds)?;
        }
    }
    draft.trim(Crossing::Rejecting);
    Ok(())
}

/// At `[p][q]`, whether `q` can answer every move of `p` with no more promises.
struct Simulation(Vec<Vec<bool>>);

impl Simulation {
    fn of(draft: &Draft, bdds: &mut Bdds) -> Result<Option<Self>, TooComplex> {
        let count = draft.links.len();
        let mut simulation = Self(vec![vec![true; count]; count]);
        for _ in 0..MAX_ROUNDS {
            let mut has_shrunk = false;
            // Later states are mostly the targets of earlier ones, so this order settles sooner.
            for p in (0..count).rev() {
                for q in (0..count).rev().filter(|&q| q != p) {
                    if simulation.0[p][q]
                        && !simulation.answers(&draft.links[q], &draft.links[p], bdds)?
                    {
                        simulation.0[p][q] = false;
                        has_shrunk = true;
                    }
                }
            }
            if !has_shrunk {
                return Ok(Some(simulation));
            }
        }
        Ok(None)
    }

    fn answers(
        &self,
        answers: &[Link],
        moves: &[Link],
        bdds: &mut Bdds,
    ) -> Result<bool, TooComplex> {
        for link in moves {
            if self.unanswered(link, answers.iter(), bdds)? != Bdd::FALSE {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The letters of `link` on which none of `others` is as good.
    fn unanswered<'a>(
        &self,
        link: &Link,
        others: impl Iterator<Item = &'a Link>,
        bdds: &mut Bdds,
    ) -> Result<Bdd, TooComplex> {
        others
            .filter(|other| self.0[link.target][other.target])
            .filter(|other| other.promises.is_subset(&link.promises))
            .try_fold(link.guard, |rest, other| bdds.without(rest, other.guard))
    }

    /// Merges states that simulate each other, and leaves each letter to its best links.
    fn apply(&self, draft: &mut Draft, bdds: &mut Bdds) -> Result<(), TooComplex> {
        let first_alike = |p: usize| (0..p).find(|&q| self.0[p][q] && self.0[q][p]).unwrap_or(p);
        for links in &mut draft.links {
            let mut merged: Vec<Link> = Vec::new();
            for mut link in links.drain(..) {
                link.target = first_alike(link.target);
                match merged
                    .iter_mut()
                    .find(|l| l.target == link.target && l.promises == link.promises)
                {
                    Some(like) => like.guard = bdds.or(like.guard, link.guard)?,
                    None => merged.push(link),
                }
            }
            for (index, link) in merged.iter().enumerate() {
                let others = merged[..index].iter().chain(&merged[index + 1..]);
                let guard = self.unanswered(link, others, bdds)?;
                if guard != Bdd::FALSE {
                    links.push(Link { guard, ..link.clone() });
                }
            }
        }
        Ok(())
    }
}
