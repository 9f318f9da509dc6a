//! Hash-consed formulas in negation normal form. The rewrites hold on infinite words only.

use lts::Atom;

use crate::bdd::{Bdd, Bdds};
use crate::limits::{DEPTH, TooComplex};
use crate::{Formula, Operator, Table};

/// How many levels down like operands are merged. It bounds the recursion.
const MERGE_DEPTH: u8 = 8;

/// A formula of one [`Normal`]. Its operands have smaller ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Id(usize);

const FALSE: Id = Id(0);
const TRUE: Id = Id(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Junction {
    And,
    Or,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// A condition on the present letter.
    Now(Bdd),
    /// Sorted and flat, with at most one `Now`.
    Junction(Junction, Vec<Id>),
    Next(Id),
    /// `U` or `W`, in which the other operators are written: `a R b` is `b W (a & b)`.
    Until {
        held: Id,
        goal: Id,
        is_strong: bool,
    },
}

/// The syntactic classes of Etessami and Holzmann.
#[derive(Clone, Copy)]
struct Class {
    /// `F f` means `f`.
    is_eventual: bool,
    /// `G f` means `f`.
    is_universal: bool,
}

/// The shapes whose operands can be merged under one operator.
#[derive(Clone, Copy)]
enum Shape {
    Next,
    Eventually,
    Always,
}

/// The store of formulas.
pub(super) struct Normal {
    pub bdds: Bdds,
    pub atoms: Table<Atom>,
    nodes: Table<Node>,
    classes: Vec<Class>,
}

impl Normal {
    pub fn new() -> Self {
        let mut normal = Self {
            bdds: Bdds::new(),
            atoms: Table::default(),
            nodes: Table::default(),
            classes: Vec::new(),
        };
        normal.intern(Node::Now(Bdd::FALSE));
        normal.intern(Node::Now(Bdd::TRUE));
        normal
    }

    pub fn node(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }

    /// The formulas of which `id` is the conjunction.
    pub fn conjuncts(&self, id: Id) -> Vec<Id> {
        self.operands(Junction::And, id)
    }

    /// The conjuncts that every way of satisfying `id` also satisfies at the same position.
    pub fn implied(&self, id: Id) -> Vec<Id> {
        let &Node::Until { held, goal, .. } = self.node(id) else { return Vec::new() };
        let (mut implied, of_goal) = (self.conjuncts(held), self.conjuncts(goal));
        implied.retain(|conjunct| {
            !matches!(self.node(*conjunct), Node::Now(_))
                && (goal == FALSE || of_goal.binary_search(conjunct).is_ok())
        });
        implied
    }

    /// Adds `formula`, and gives its normal form and that of its negation.
    pub fn add(&mut self, formula: &Formula) -> Result<[Id; 2], TooComplex> {
        DEPTH.check(formula.depth())?;
        formula.try_fold(|operator, operands| self.apply(operator, operands))
    }

    fn apply(&mut self, operator: &Operator, of: &[[Id; 2]]) -> Result<[Id; 2], TooComplex> {
        let (yes, no) = ([TRUE, FALSE], [FALSE, TRUE]);
        match operator {
            Operator::Constant(value) => Ok(if *value { yes } else { no }),
            Operator::Atom(atom) => {
                let is_true = self.bdds.variable(self.atoms.insert_full(atom.clone()).0)?;
                let is_false = self.bdds.not(is_true)?;
                Ok([is_true, is_false].map(|guard| self.intern(Node::Now(guard))))
            }
            Operator::Not => Ok(not(of[0])),
            Operator::And => self.all(of.iter().copied()),
            Operator::Or => self.all(of.iter().copied().map(not)).map(not),
            Operator::Implies => self.all([of[0], not(of[1])]).map(not),
            Operator::Iff => Ok([self.agree(of[0], of[1])?, self.agree(of[0], not(of[1]))?]),
            Operator::Xor => Ok([self.agree(of[0], not(of[1]))?, self.agree(of[0], of[1])?]),
            Operator::Next | Operator::StrongNext => Ok(of[0].map(|id| self.next(id))),
            Operator::Eventually => self.until_and_dual(yes, of[0], true),
            Operator::Always => self.until_and_dual(yes, not(of[0]), true).map(not),
            Operator::Until => self.until_and_dual(of[0], of[1], true),
            Operator::WeakUntil => self.until_and_dual(of[0], of[1], false),
            Operator::Release => self.until_and_dual(not(of[0]), not(of[1]), true).map(not),
            Operator::StrongRelease => self.until_and_dual(not(of[0]), not(of[1]), false).map(not),
        }
    }

    fn all(&mut self, of: impl IntoIterator<Item = [Id; 2]>) -> Result<[Id; 2], TooComplex> {
        let (plain, negated): (Vec<_>, Vec<_>) = of.into_iter().map(|[a, b]| (a, b)).unzip();
        Ok([
            self.join(Junction::And, &plain, MERGE_DEPTH)?,
            self.join(Junction::Or, &negated, MERGE_DEPTH)?,
        ])
    }

    fn agree(&mut self, a: [Id; 2], b: [Id; 2]) -> Result<Id, TooComplex> {
        let both = self.join(Junction::And, &[a[0], b[0]], MERGE_DEPTH)?;
        let neither = self.join(Junction::And, &[a[1], b[1]], MERGE_DEPTH)?;
        self.join(Junction::Or, &[both, neither], MERGE_DEPTH)
    }

    fn until_and_dual(
        &mut self,
        held: [Id; 2],
        goal: [Id; 2],
        is_strong: bool,
    ) -> Result<[Id; 2], TooComplex> {
        let dual = if is_strong && self.classes[goal[1].0].is_universal {
            goal[1]
        } else {
            let neither = self.join(Junction::And, &[held[1], goal[1]], MERGE_DEPTH)?;
            self.until(goal[1], neither, !is_strong)
        };
        Ok([self.until(held[0], goal[0], is_strong), dual])
    }

    fn until(&mut self, held: Id, goal: Id, is_strong: bool) -> Id {
        let is_goal = held == FALSE || held == goal || goal == TRUE;
        if is_goal || (is_strong && self.classes[goal.0].is_eventual) {
            goal
        } else if !is_strong
            && (held == TRUE || (goal == FALSE && self.classes[held.0].is_universal))
        {
            held
        } else {
            self.intern(Node::Until { held, goal, is_strong })
        }
    }

    fn next(&mut self, id: Id) -> Id {
        let class = self.classes[id.0];
        if class.is_eventual && class.is_universal { id } else { self.intern(Node::Next(id)) }
    }

    fn join(&mut self, junction: Junction, of: &[Id], depth: u8) -> Result<Id, TooComplex> {
        let is_and = junction == Junction::And;
        let mut guard = Bdd::from(is_and);
        let mut operands = Vec::new();
        for id in of.iter().flat_map(|&id| self.operands(junction, id)).collect::<Vec<_>>() {
            match *self.node(id) {
                Node::Now(more) if is_and => guard = self.bdds.and(guard, more)?,
                Node::Now(more) => guard = self.bdds.or(guard, more)?,
                _ => operands.push(id),
            }
        }
        if operands.is_empty() || guard == Bdd::from(!is_and) {
            return Ok(self.intern(Node::Now(guard)));
        }
        if depth > 0 {
            let (near, far) = match junction {
                Junction::And => (Shape::Always, Shape::Eventually),
                Junction::Or => (Shape::Eventually, Shape::Always),
            };
            for shapes in [&[Shape::Next][..], &[near], &[far, near]] {
                self.merge(junction, &mut operands, shapes, depth - 1)?;
            }
            // A merged operand may itself be a constant or a junction.
            operands.push(self.intern(Node::Now(guard)));
            return self.join(junction, &operands, 0);
        }
        if !guard.is_constant() {
            operands.push(self.intern(Node::Now(guard)));
        }
        operands.sort_unstable();
        operands.dedup();
        Ok(match operands[..] {
            [only] => only,
            _ => self.intern(Node::Junction(junction, operands)),
        })
    }

    /// Moves the junction inside the operands that begin with `shapes`: `GF a | GF b` becomes
    /// `GF(a | b)`, which needs no guess between the two.
    fn merge(
        &mut self,
        junction: Junction,
        operands: &mut Vec<Id>,
        shapes: &[Shape],
        depth: u8,
    ) -> Result<(), TooComplex> {
        let inside = |id: Id| shapes.iter().try_fold(id, |id, &shape| self.inside(shape, id));
        let insides: Vec<Id> = operands.iter().filter_map(|&id| inside(id)).collect();
        if insides.len() > 1 {
            operands.retain(|&id| inside(id).is_none());
            let joined = self.join(junction, &insides, depth)?;
            operands.push(shapes.iter().rfold(joined, |id, shape| match shape {
                Shape::Next => self.next(id),
                Shape::Eventually => self.until(TRUE, id, true),
                Shape::Always => self.until(id, FALSE, false),
            }));
        }
        Ok(())
    }

    fn inside(&self, shape: Shape, id: Id) -> Option<Id> {
        match (shape, self.node(id)) {
            (Shape::Next, &Node::Next(inside))
            | (Shape::Eventually, &Node::Until { held: TRUE, goal: inside, is_strong: true })
            | (Shape::Always, &Node::Until { held: inside, goal: FALSE, is_strong: false }) => {
                Some(inside)
            }
            _ => None,
        }
    }

    fn operands(&self, junction: Junction, id: Id) -> Vec<Id> {
        match self.node(id) {
            Node::Junction(kind, operands) if *kind == junction => operands.clone(),
            _ if id == TRUE && junction == Junction::And => Vec::new(),
            _ => vec![id],
        }
    }

    fn intern(&mut self, node: Node) -> Id {
        let (index, is_new) = self.nodes.insert_full(node);
        if is_new {
            self.classes.push(self.classify(&self.nodes[index]));
        }
        Id(index)
    }

    fn classify(&self, node: &Node) -> Class {
        let common = |ids: &[Id]| Class {
            is_eventual: ids.iter().all(|id| self.classes[id.0].is_eventual),
            is_universal: ids.iter().all(|id| self.classes[id.0].is_universal),
        };
        match *node {
            Node::Now(guard) => {
                Class { is_eventual: guard.is_constant(), is_universal: guard.is_constant() }
            }
            Node::Junction(_, ref operands) => common(operands),
            Node::Next(operand) => common(&[operand]),
            Node::Until { held, goal, .. } => {
                let both = common(&[held, goal]);
                Class {
                    is_eventual: held == TRUE || both.is_eventual,
                    is_universal: goal == FALSE || both.is_universal,
                }
            }
        }
    }
}

fn not([plain, negated]: [Id; 2]) -> [Id; 2] {
    [negated, plain]
}
