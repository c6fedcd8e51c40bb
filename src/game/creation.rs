//! What can happen while characters and their party are made.

use indexmap::IndexSet;

use super::*;

#[derive(Clone, Debug)]
pub struct Creation {
    /// The routines that can run for the party, and for a character.
    routines: [IndexSet<RoutineId>; 2],
    is_shared: bool,
}

impl Creation {
    fn of(game: &Game) -> Self {
        let possible = Possible::new(game);
        let routines = [KindId::PARTY, KindId::CHARACTER].map(|kind| {
            let (mut found, mut next) = (IndexSet::from([game.kinds[kind].create]), 0);
            while let Some(&routine) = found.get_index(next) {
                found.extend(game.routines[routine].code.iter().flat_map(|step| possible.callees(&step.does, routine)));
                next += 1;
            }
            found
        });
        let [party, own] = routines
            .each_ref()
            .map(|routines| routines.iter().flat_map(|&routine| &game.routines[routine].code).collect());
        Self { is_shared: game.touches_others(party, own), routines }
    }
}

impl Game {
    fn creation(&self) -> &Creation {
        self.creation.get_or_init(|| Creation::of(self))
    }

    /// The steps that can run in making the party, or a character.
    pub fn creation_steps(&self, kind: KindId) -> impl Iterator<Item = &Instruction> {
        self.creation().routines[usize::from(kind != KindId::PARTY)]
            .iter()
            .flat_map(|&routine| &self.routines[routine].code)
    }

    /// The choices among those, in the order that they are written.
    pub fn creation_choices(&self, kind: KindId) -> IndexSet<ChoiceId> {
        self.creation_questions(kind).filter_map(|instruction| instruction.does.choice()).collect()
    }

    /// Those steps, without the inputs that every `run` fills in.
    pub fn creation_questions(&self, kind: KindId) -> impl Iterator<Item = &Instruction> {
        let mut open = rustc_hash::FxHashSet::default();
        for step in self.creation_steps(kind) {
            let Does::Call { routine, arguments, .. } = &step.does else { continue };
            let action = self.actions.iter().filter(|action| Some(action.routine.value()) == routine.as_const());
            let inputs = action.flat_map(|action| action.inputs.iter().enumerate());
            open.extend(
                inputs
                    .filter(|(at, _)| arguments.iter().all(|(given, _)| given.index() != *at))
                    .map(|(_, input)| input.choice),
            );
        }
        self.creation_steps(kind)
            .filter(move |step| !matches!(&step.does, Does::Input(input) if !open.contains(&input.choice)))
    }

    /// The names that `--set` takes.
    pub fn answerable(&self) -> Vec<crate::diagnostic::Key> {
        let choices = [KindId::CHARACTER, KindId::PARTY].into_iter().flat_map(|kind| self.creation_choices(kind));
        let switches =
            self.stats().filter(|(_, stat)| matches!(stat.source, ValueSource::Switch)).map(|(_, switch)| &switch.name);
        choices
            .map(|choice| &self.choices[choice].name)
            .chain(switches)
            .map(|name| crate::diagnostic::Key::loose(name))
            .collect()
    }

    /// Whether characters have to be made together, since their creation or the party's touches the others.
    pub fn creation_is_shared(&self) -> bool {
        self.creation().is_shared
    }

    fn touches_others(&self, party: Vec<&Instruction>, own: Vec<&Instruction>) -> bool {
        let changes_party = |instruction: &&Instruction| {
            matches!(instruction.does, Does::Call { as_party: true, .. } | Does::Share { .. })
                || instruction.does.stats_set().iter().any(|&stat| self.values[stat].owner == Owner::Party)
        };
        let turns_to_member = |instruction: &&Instruction| {
            matches!(instruction.does, Does::Focus(_))
                || matches!(instruction.does.place(), Some(Place::Named { member: Some(_), .. }))
        };
        // Without naming another member, a character can reach only itself and its own recruits.
        if own.iter().any(changes_party)
            || own.iter().any(turns_to_member) && own.iter().copied().any(names_another_member)
        {
            return true;
        }
        let mut reads = Vec::new();
        for expr in party.into_iter().chain(own).flat_map(|instruction| instruction.does.exprs()) {
            self.reads_of_expr(expr, &mut |read, _| reads.push(read));
        }
        self.all_reads(reads).contains(&Read::Members)
    }
}

fn names_another_member(instruction: &Instruction) -> bool {
    let is_another =
        |part: &Expr| *part.ty.entry().unwrap_or(&part.ty) == Type::Member && !matches!(part.op, Op::Me | Op::Local(_));
    instruction.does.exprs().into_iter().any(|expr| expr.any(is_another))
}
