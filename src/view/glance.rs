//! The party at a glance.

use serde::Serialize;

use super::things::smooth;
use super::{Body, Depth, Figure};
use crate::diagnostic::Report;
use crate::eval::{Outcome, if_any};
use crate::game::MemberId;
use crate::play::{Campaign, Character};

/// One member, on one line.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Glance {
    /// The member's name.
    pub name: String,
    /// The line under the name on the sheet.
    pub about: String,
    /// What matters just now: the ruleset's `glance`, or else the values that change in play.
    pub state: String,
    /// As on the sheet.
    pub warnings: Vec<String>,
}

impl Character<'_, '_> {
    /// The member on one line.
    pub fn glance(&mut self) -> Result<Glance, Report> {
        self.build_glance().map_err(|problem| self.party.game().sources.report(problem))
    }

    fn build_glance(&mut self) -> Outcome<Glance> {
        let sheet = self.build_sheet(Depth::Figures)?;
        let own = self.party.game().layout.glance.filter(|_| self.member != MemberId::PARTY);
        let own = own.map(|text| if_any(self.eval().write_call(text, &[]))).transpose()?.flatten();
        let figures = sheet.sections.iter().flat_map(|section| match &section.body {
            Body::Scores(figures) | Body::Values(figures) => &figures[..],
            _ => &[],
        });
        let is_telling = |figure: &&Figure| {
            let is_nothing = ["", "0", "no", "none"].contains(&&*figure.value) && figure.most.is_none();
            (figure.changes || figure.most.is_some()) && !is_nothing
        };
        let shown = |figure: &Figure| format!("{} {}", figure.short, figure.with_most().replace(" / ", "/"));
        let state = own.map_or_else(|| figures.filter(is_telling).map(shown).collect::<Vec<_>>().join(", "), smooth);
        Ok(Glance { name: sheet.title, about: sheet.subtitle, state, warnings: sheet.warnings })
    }
}

impl Campaign {
    /// Each member in play, and then the party itself if it has anything to show.
    pub fn glance(&self) -> Result<Vec<Glance>, Report> {
        let mut party = self.present()?;
        let members: Vec<MemberId> = party.eval.world.run.active().chain([MemberId::PARTY]).collect();
        let mut glances =
            members.into_iter().map(|member| party.member(member).glance()).collect::<Result<Vec<_>, _>>()?;
        glances.pop_if(|own| own.state.is_empty());
        Ok(glances)
    }
}
