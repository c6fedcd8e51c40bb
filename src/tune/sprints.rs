//! Finding the runs of steps that can be sprinted.

use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use super::job::Job;
use crate::game::*;
use crate::value::Arithmetic;

pub struct Sprinter<'s> {
    pub game: &'s Game,
    pub job: &'s Job<'s>,
    /// As they are tuned.
    pub functions: &'s IndexVec<FunctionId, Function>,
}

fn unscaled(expr: &Expr) -> (&Expr, Option<Scale>) {
    if let Op::Scaled(inner, scale) = &expr.op { (inner, Some((**scale).clone())) } else { (expr, None) }
}

fn stat_of(expr: &Expr) -> Option<(ValueId, Option<Scale>)> {
    let (inner, scale) = unscaled(expr);
    if let Op::Stored(stat) = inner.op { Some((stat, scale)) } else { None }
}

impl Sprinter<'_> {
    /// Puts a sprint before each run.
    pub fn add_to(&self, routine: &mut Routine) {
        let strides: Vec<Option<Stride>> = routine.code.iter().map(|step| self.stride(step)).collect();
        let (mut code, mut places) = (Vec::new(), Vec::new());
        for (at, step) in std::mem::take(&mut routine.code).into_iter().enumerate() {
            places.push(code.len());
            if strides[at].is_some() && (at == 0 || strides[at - 1].is_none()) {
                let does = Does::Sprint(strides[at..].iter().map_while(Clone::clone).collect());
                code.push(Instruction { does, span: step.span, stream: None, work: 0 });
            }
            code.push(step);
        }
        places.push(code.len());
        code.iter_mut().filter_map(|step| step.does.target_mut()).for_each(|target| *target = places[*target]);
        routine.code = code;
    }

    fn stride(&self, step: &Instruction) -> Option<Stride> {
        let game = self.game;
        let does = match &step.does {
            Does::Assign(Place::Stat(stat), _) if Some(*stat) == game.money && game.currency.keeps_coins => {
                return None;
            }
            Does::Assign(Place::Stat(stat), value) => Plain::Set(self.setting(*stat, value)?),
            Does::Choose(choose) => {
                let is_dealt = choose.choice == ChoiceId::NAME && matches!(choose.into, Place::Stat(ValueId::NAME));
                let is_open =
                    choose.default.is_none() && choose.prefer.is_none() && !self.job.answered.contains(&choose.choice);
                Plain::Name(
                    game.constant_list(&choose.options)
                        .filter(|names| is_dealt && is_open && !names.is_empty())?
                        .into(),
                )
            }
            Does::Handle { handling: Handling::Give, things, count: None, manner } if manner.state.is_empty() => {
                let things = game.constant_list(things).filter(|things| things.iter().all(|&thing| thing >= 0))?;
                let stacks: Box<[_]> =
                    things.chunk_by(|a, b| a == b).map(|run| (ThingId::of(run[0]), run.len() as i64)).collect();
                let mut seen = FxHashSet::default();
                let is_plain = |&(thing, count): &(ThingId, i64)| {
                    game.things[thing].is_plain && (count == 1 || game.things[thing].is_item()) && seen.insert(thing)
                };
                stacks.iter().all(is_plain).then_some(Plain::Gain(stacks))?
            }
            _ => return None,
        };
        let dice = if let Plain::Set(Setting { draw: Draw::Roll(pool) | Draw::Row(pool, _), .. }) = &does {
            pool.work()
        } else {
            0
        };
        Some(Stride {
            stream: step.stream.map(|id| (id, game.streams[id])),
            does,
            span: step.span,
            work: step.work + dice,
        })
    }

    fn setting(&self, into: ValueId, value: &Expr) -> Option<Setting> {
        let (sum, scale) = unscaled(value);
        let (stat, draw) = match &sum.op {
            Op::Stored(stat) => (Some((*stat, None)), Draw::Fixed(0)),
            Op::Arithmetic(Arithmetic::Add, sides) => (Some(stat_of(&sides[0])?), self.draw(&sides[1])?),
            _ => (None, self.draw(sum)?),
        };
        let Bounds { min, max, .. } =
            Some(&self.game.values[into]).filter(|stat| stat.owner == Owner::Member)?.bounds();
        let [min, max] = [min, max].map(|bound| bound.map(|bound| &self.functions[bound].body));
        let cap = max.and_then(|max| if let Op::Stored(cap) = max.op { Some(cap) } else { None });
        // Money can be refused below 0, and a larger number may name one copy of a thing.
        let lowest = min.map_or(Some(0), Expr::as_const)?.max(0);
        let highest = max.filter(|_| cap.is_none()).map_or(Some(i64::MAX), Expr::as_const)?.min(u32::MAX.into());
        Some(Setting { into, stat, draw, scale, safe: lowest..=highest, cap })
    }

    fn draw(&self, expr: &Expr) -> Option<Draw> {
        Some(match &expr.op {
            Op::Const(value) => Draw::Fixed(*value),
            Op::Roll(pool) => Draw::Roll((**pool).clone()),
            Op::Pick(list) => Draw::Pick(self.game.constant_list(list).filter(|options| !options.is_empty())?.into()),
            Op::Tabled(rows) if let Op::Roll(pool) = &rows.key.op => Draw::Row((**pool).clone(), rows.clone()),
            _ => return None,
        })
    }
}
