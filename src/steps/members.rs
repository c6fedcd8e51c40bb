//! Members joining, starting over and leaving.

use super::frames;
use crate::diagnostic::{Code, Problem, words};
use crate::eval::{Evaluator, Happened, Member, Outcome, Source, World};
use crate::game::*;
use crate::limits;
use crate::value::{NONE, UNSET};

/// Adds a member with only its start values.
pub fn add_member<S: Source>(eval: &mut Evaluator<S>, kind: KindId) -> Outcome<MemberId> {
    check_room(eval, 1)?;
    eval.charge(eval.game().stat_count as u64)?;
    let member = eval.world.run.members.push(Member {
        kind,
        retired: false,
        stats: Vec::new(),
        held: Vec::new(),
        story: Vec::new(),
        coins: Vec::new(),
    });
    eval.as_member(member, |eval| {
        eval.record(|_| Happened::Joined);
        make_blank(eval, kind)
    })?;
    Ok(member)
}

pub fn check_room<S: Source>(eval: &Evaluator<S>, more: u64) -> Outcome<()> {
    match (eval.world.run.members.len().saturating_sub(1) as u64).saturating_add(more) > limits::PARTY as u64 {
        true => Err(Problem::over_limit("the party is too large", limits::PARTY, "member")),
        false => Ok(()),
    }
}

/// Takes the subject back to its start values, keeping its memory for the next use.
#[inline]
pub fn make_blank<S: Source>(eval: &mut Evaluator<S>, kind: KindId) -> Outcome<()> {
    let definition = &eval.game().kinds[kind];
    let member = eval.world.member_mut();
    (member.kind, member.retired) = (kind, false);
    member.stats.clone_from(&definition.blank);
    member.held.clear();
    member.story.clear();
    member.coins.clear();
    for &(stat, start) in &definition.computed_starts {
        eval.world.member_mut().stats[stat.index()] = eval.call(start, &[])?;
    }
    Ok(())
}

#[inline]
pub fn begin_creating<S: Source>(eval: &mut Evaluator<S>, member: MemberId, depth: usize) -> Outcome<()> {
    let create = eval.game().kinds[eval.world.run.members[member].kind].create;
    eval.as_member(member, |eval| frames::push_routine(eval, create, depth))?;
    eval.world.run.frames.last_mut().into_iter().for_each(|frame| frame.creating = Some(member));
    Ok(())
}

pub(super) fn restart<S: Source>(eval: &mut Evaluator<S>, restarts: u32, reason: &str) -> Outcome<()> {
    let creating = eval
        .world
        .run
        .frames
        .iter()
        .enumerate()
        .rev()
        .find_map(|(index, frame)| Some((index, *frame, frame.creating?)));
    let Some((index, frame, member)) = creating.filter(|&(.., member)| member != MemberId::PARTY) else {
        return Err(Problem::new(Code::BadStep, "only a character that is being made can start over")
            .help("in play, use `refuse` or `retire`"));
    };
    if restarts > limits::RESTARTS {
        let message = format!(
            "gave up after starting over {}; the last reason was: {reason}",
            words::count(limits::RESTARTS, "time")
        );
        return Err(Problem::new(Code::OverLimit, message)
            .help("the rules, or the answers given, let almost no character through"));
    }
    eval.world.run.frames.truncate(index);
    eval.world.run.locals.truncate(frame.base);
    eval.world.run.members.truncate(member.index() + 1);
    forget_links(eval, |linked| linked > member);
    // The answers were for the character that is gone, so they are given again.
    if index == 0 {
        eval.world.run.answered.fill(false);
    }
    eval.source.start_over();
    eval.world.subject = member;
    make_blank(eval, eval.world.member().kind)?;
    begin_creating(eval, member, frame.depth)
}

/// Makes the links to some members `none`.
fn forget_links<S: Source>(eval: &mut Evaluator<S>, is_gone: impl Fn(MemberId) -> bool) {
    let is_gone = |link: i64| link >= 0 && is_gone(MemberId::of(link));
    for (stat, definition) in
        eval.game().stats().filter(|(_, stat)| *stat.ty.entry().unwrap_or(&stat.ty) == Type::Member)
    {
        for member in eval.world.run.members.indices() {
            eval.world.run.members[member].stats[stat.index()] =
                match eval.world.run.members[member].stats[stat.index()] {
                    UNSET => UNSET,
                    list if definition.ty != Type::Member => eval.world.keep(Object::List(
                        eval.world.entries(list).iter().copied().filter(|&link| !is_gone(link)).collect(),
                    )),
                    link if is_gone(link) => NONE,
                    link => link,
                };
        }
    }
    eval.world.touch();
}

pub fn retire<S: Source>(eval: &mut Evaluator<S>) -> Outcome<()> {
    if eval.world.subject == MemberId::PARTY {
        return Err(Problem::refusal("the party itself cannot retire"));
    }
    eval.charge((eval.world.run.members.len() + eval.game().stat_count) as u64)?;
    eval.world.member_mut().retired = true;
    let gone = eval.world.subject;
    forget_links(eval, |linked| linked == gone);
    eval.record(|_| Happened::Retired);
    Ok(())
}

pub(super) fn change_kind<S: Source>(eval: &mut Evaluator<S>, kind: KindId) -> Outcome<()> {
    if eval.world.subject == MemberId::PARTY {
        return Err(Problem::refusal("the party itself cannot change its kind"));
    }
    let blank = &eval.game().kinds[kind].blank;
    let member = eval.world.member_mut();
    member.kind = kind;
    member.stats.iter_mut().zip(blank).filter(|(value, _)| **value == UNSET).for_each(|(value, start)| *value = *start);
    eval.record(|_| Happened::Became(kind));
    Ok(())
}

/// Gives each member from `first` on a name that nobody before has.
pub fn make_names_distinct(world: &mut World, first: usize) {
    let mut taken = rustc_hash::FxHashSet::default();
    for member in world.run.members.indices().skip(1) {
        let name = world.name_of(member).to_owned();
        let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name} {number}")));
        if let Some(free) = names
            .find(|name| taken.insert(crate::diagnostic::Key::new(name)) || member.index() < first)
            .filter(|free| *free != name)
        {
            world.run.members[member].stats[ValueId::NAME.index()] = world.keep_text(&free);
            world.touch();
        }
    }
}
