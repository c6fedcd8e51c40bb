//! Who is in a party, and who follows whom.

use serde::Serialize;

use crate::game::*;
use crate::play::Party;

/// A member of a party, or the party itself.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MemberInfo {
    /// Its number in the save. The party itself is 0.
    pub number: u32,
    /// As on the sheet.
    pub name: String,
    /// What names it in an [`Order`](crate::Order).
    pub who: String,
    /// Whether it is a player's character.
    pub is_player: bool,
    /// Whether it is out of play.
    pub retired: bool,
    /// The members that are not players' characters, and that it has a link to or from.
    pub companions: Vec<u32>,
}

impl Party<'_> {
    /// The party itself, and then each member in the order of joining.
    pub fn company(&self) -> Vec<MemberInfo> {
        let (world, members) = (&self.eval.world, &self.eval.world.run.members);
        let is_player = |member: MemberId| members[member].kind == KindId::CHARACTER;
        let info = |member: MemberId| MemberInfo {
            number: self.binding.number(member),
            name: world.name_of(member).to_owned(),
            who: self.roster().exactly(member),
            is_player: is_player(member),
            retired: members[member].retired,
            companions: Vec::new(),
        };
        let mut company: Vec<MemberInfo> = members.indices().map(info).collect();
        for (stat, ValueDef { ty, .. }) in
            world.game.stats().filter(|(_, stat)| *stat.ty.entry().unwrap_or(&stat.ty) == Type::Member)
        {
            for (from, member) in members.iter_enumerated() {
                let stored = &member.stats[stat.index()];
                let links = if *ty == Type::Member || *stored < 0 {
                    std::slice::from_ref(stored)
                } else {
                    world.entries(*stored)
                };
                for to in links.iter().filter(|&&link| link > 0).map(|&link| MemberId::of(link)) {
                    let (leader, follower) = if is_player(to) { (to, from) } else { (from, to) };
                    if follower != MemberId::PARTY && !is_player(follower) {
                        company[leader.index()].companions.push(self.binding.number(follower));
                    }
                }
            }
        }
        // What the party itself takes on is everybody's, unless it has come to follow somebody.
        let game = world.game;
        let actions =
            game.actions.iter().filter(|action| action.kinds.contains(&KindId::PARTY)).map(|action| action.routine);
        let steps = actions.chain([game.kinds[KindId::PARTY].create]).flat_map(|routine| &game.routines[routine].code);
        let kinds: Vec<KindId> = steps
            .filter_map(|step| if let Does::Recruit { kind, .. } = step.does { Some(kind) } else { None })
            .collect();
        let followers: rustc_hash::FxHashSet<u32> =
            company.iter().flat_map(|member| &member.companions).copied().collect();
        let taken_on = members.indices().filter(|&member| !is_player(member) && kinds.contains(&members[member].kind));
        company[0]
            .companions
            .extend(taken_on.map(|member| self.binding.number(member)).filter(|number| !followers.contains(number)));
        company
    }
}
