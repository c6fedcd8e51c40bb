//! Members joining, starting over and leaving.

use crate::diagnostic::{Code, Key, Problem, words};
use crate::eval::{Happened, Machine, Member, Outcome, Source};
use crate::game::*;
use crate::limits;
use crate::value::{NONE, UNSET};

impl<S: Source> Machine<'_, S> {
    /// Adds a member with only its start values.
    pub fn add_member(&mut self, kind: KindId) -> Outcome<MemberId> {
        self.check_room(1)?;
        self.charge(self.game.stat_count as u64)?;
        let member = self.run.members.push(Member {
            kind,
            retired: false,
            stats: Vec::new(),
            held: Vec::new(),
            story: Vec::new(),
        });
        self.as_member(member, |machine| {
            machine.record(|_| Happened::Joined);
            machine.make_blank(kind)
        })?;
        Ok(member)
    }

    pub fn check_room(&self, more: u64) -> Outcome<()> {
        match (self.run.members.len().saturating_sub(1) as u64).saturating_add(more) > limits::PARTY as u64 {
            true => Err(Problem::over_limit("the party is too large", limits::PARTY, "member")),
            false => Ok(()),
        }
    }

    /// Takes the subject back to its start values, keeping its memory for the next use.
    #[inline]
    pub fn make_blank(&mut self, kind: KindId) -> Outcome<()> {
        let definition = &self.game.kinds[kind];
        let member = self.member_mut();
        (member.kind, member.retired) = (kind, false);
        member.stats.clone_from(&definition.blank);
        member.held.clear();
        member.story.clear();
        for &(stat, start) in &definition.computed_starts {
            self.member_mut().stats[stat.index()] = self.call(start, &[])?;
        }
        Ok(())
    }

    #[inline]
    pub fn begin_creating(&mut self, member: MemberId, depth: usize) -> Outcome<()> {
        let create = self.game.kinds[self.run.members[member].kind].create;
        self.as_member(member, |machine| machine.push_routine(create, depth))?;
        self.run.frames.last_mut().into_iter().for_each(|frame| frame.creating = Some(member));
        Ok(())
    }

    pub(super) fn restart(&mut self, reason: &str) -> Outcome<()> {
        let creating =
            self.run.frames.iter().enumerate().rev().find_map(|(index, frame)| Some((index, *frame, frame.creating?)));
        let Some((index, frame, member)) = creating.filter(|&(.., member)| member != MemberId::PARTY) else {
            return Err(Problem::new(Code::BadStep, "only a character that is being made can start over")
                .help("in play, use `refuse` or `retire`"));
        };
        self.restarts += 1;
        if self.restarts > limits::RESTARTS {
            let message = format!(
                "gave up after starting over {}; the last reason was: {reason}",
                words::count(limits::RESTARTS, "time")
            );
            return Err(Problem::new(Code::OverLimit, message)
                .help("the rules, or the answers given, let almost no character through"));
        }
        self.run.frames.truncate(index);
        self.run.locals.truncate(frame.base);
        self.run.members.truncate(member.index() + 1);
        self.forget_links(|linked| linked > member);
        // The answers were for the character that is gone, so they are given again.
        if index == 0 {
            self.run.answered.fill(false);
        }
        self.source.start_over();
        self.subject = member;
        self.make_blank(self.member().kind)?;
        self.begin_creating(member, frame.depth)
    }

    /// Makes the links to some members `none`.
    fn forget_links(&mut self, is_gone: impl Fn(MemberId) -> bool) {
        let is_gone = |link: i64| link >= 0 && is_gone(MemberId::of(link));
        for (stat, definition) in
            self.game.stats().filter(|(_, stat)| *stat.ty.entry().unwrap_or(&stat.ty) == Type::Member)
        {
            for member in self.run.members.indices() {
                self.run.members[member].stats[stat.index()] = match self.run.members[member].stats[stat.index()] {
                    UNSET => UNSET,
                    list if definition.ty != Type::Member => self.keep(Object::List(
                        self.entries(list).iter().copied().filter(|&link| !is_gone(link)).collect(),
                    )),
                    link if is_gone(link) => NONE,
                    link => link,
                };
            }
        }
        self.touch();
    }

    pub fn retire(&mut self) -> Outcome<()> {
        if self.subject == MemberId::PARTY {
            return Err(Problem::refusal("the party itself cannot retire"));
        }
        self.charge((self.run.members.len() + self.game.stat_count) as u64)?;
        self.member_mut().retired = true;
        let gone = self.subject;
        self.forget_links(|linked| linked == gone);
        self.record(|_| Happened::Retired);
        Ok(())
    }

    pub(super) fn change_kind(&mut self, kind: KindId) -> Outcome<()> {
        if self.subject == MemberId::PARTY {
            return Err(Problem::refusal("the party itself cannot change its kind"));
        }
        let blank = &self.game.kinds[kind].blank;
        let member = self.member_mut();
        member.kind = kind;
        member
            .stats
            .iter_mut()
            .zip(blank)
            .filter(|(value, _)| **value == UNSET)
            .for_each(|(value, start)| *value = *start);
        self.record(|_| Happened::Became(kind));
        Ok(())
    }

    /// Whether a member other than the subject has this name.
    pub fn name_is_taken(&self, name: &str) -> bool {
        self.run.members.indices().skip(1).any(|other| other != self.subject && Key::same(self.name_of(other), name))
    }
}
