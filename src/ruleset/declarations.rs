//! Everything that a ruleset can declare, as it was written.

use std::sync::Arc;

use super::{Formula, Map, Node, Requirement, Step, Test};
use crate::diagnostic::Text;

record! {
    /// A game, or a variant of one.
    Ruleset("a ruleset") {
        /// The rulesets that this one changes: bundled names, or paths from this file.
        extends "extends": Vec<Text>,
        /// The game's name and credit.
        game "game": About,
        /// Optional rules, off unless `--set` turns them on, each with its label.
        switches "switches": Map<Text>,
        /// Values that steps set and each character keeps.
        stats "stats": Map<Stat>,
        /// Values that are worked out from others at every look, and never roll.
        formulas "formulas": Map<Derived>,
        /// Named dice, rolled afresh at each use.
        rolls "rolls": Map<Derived>,
        /// Tables to look up or roll on, and plain lists.
        tables "tables": Map<Arc<Table>>,
        /// The coins. With them, each character has the stat `money`.
        money "money": Option<Money>,
        /// How a character is made.
        create "create": Steps,
        /// Things that are carried, bought and equipped.
        items "items": Map<Arc<Thing>>,
        /// Things that a character is or knows: races, classes, skills, conditions.
        features "features": Map<Arc<Thing>>,
        /// Keys shared by every `item`, every `feature`, or every thing with a tag.
        every "every": Map<Arc<Thing>>,
        /// The types of your own fields, where their entries do not show it.
        fields "fields": Map<TypeName>,
        /// How many things fit in each slot. One that is not listed holds one.
        slots "slots": Map<Formula>,
        /// Rules on what can be held, such as a load.
        limits "limits": Map<Limit>,
        /// What can happen in play. `rulekit do` runs them.
        actions "actions": Map<Action>,
        /// What the whole party keeps, and how it starts.
        party "party": Party,
        /// Other kinds of party member, such as a mule or a hireling.
        kinds "kinds": Map<MemberKind>,
        /// The layout of the character sheet.
        sheet "sheet": Sheet,
        /// Worked examples that `rulekit test` checks.
        tests "tests": Vec<Test>,
    }
}

record! {
    /// The game's name and credit.
    About("[game]", short: "name") {
        /// The title on each sheet.
        name "name": Option<Text>,
                /// What the handout leaves out: fields, tables, and the things whose first tag is one of these `#tags`.
        helpers "helpers": Vec<Text>,
        /// Words in tags that the handout never puts in the plural.
        no_plural "no_plural": Vec<Text>,
/// One line on what the game is.
        about "about": Option<Text>,
        /// The source and licence, printed on sheets and handouts.
        credit "credit": Option<Text>,
    }
}

word! {
    /// A type that an author can name.
    TypeName {
        Number "number",
        Decimal "decimal",
        Flag "flag",
        Text "text",
        Money "money",
        Dice "dice",
        Thing "thing",
        Stat "stat",
        Member "member",
        Steps "steps",
    }
}

record! {
    /// A value that steps set. Its label alone will do.
    Stat("a stat", short: "label") {
        /// What the sheet calls it.
        label "label": Option<Text>,
        /// Its value before any step runs.
        start "start": Option<Formula>,
        /// A step that would take it lower leaves it here.
        min "min": Option<Formula>,
        /// A step that would take it higher leaves it here.
        max "max": Option<Formula>,
        /// The actions that it is kept for. Setting it by hand then takes `--force`.
        set_by "set_by": Vec<Text>,
        /// Shows it with its sign, as in +2.
        signed "signed": bool,
        /// Makes it a track of this many boxes, which starts empty.
        boxes "boxes": Option<Formula>,
        /// How many marks fill one box, if more than one.
        ticks "ticks": Option<Formula>,
        /// Keeps a working value out of what commands say, and off the default sheet.
        hidden "hidden": bool,
        /// A table of names for its numbers.
        ladder "ladder": Option<Text>,
        /// Its type, where the steps that set it do not show that.
        type_name "type": Option<TypeName>,
    }
}

record! {
    /// A formula. With names in brackets in its key, it is a function.
    Derived("a formula", short: "formula") {
        /// How it is worked out.
        formula "formula": Formula,
        /// What the handout says in place of the formula. Empty, it says nothing.
        wording "wording": Option<Text>,
        /// Keeps a working value out of what commands say, and off the default sheet.
        hidden "hidden": bool,
        /// A table of names for its numbers.
        ladder "ladder": Option<Text>,
        /// What the sheet calls it.
        label "label": Option<Text>,
        /// Shows it with its sign, as in +2.
        signed "signed": bool,
    }
}

record! {
    /// Rows by number, range or word. A list alone is a plain list.
    Table("a table", short: "list", edits: "list") {
        /// The dice that pick a row.
        roll "roll": Option<Formula>,
        /// Entries picked by weight, such as `{ Common = 5, Rare = 1 }`.
        weights "weights": Map<Formula>,
        /// The entries of a plain list.
        list "list": Option<Vec<Node>>,
        /// The column names, when each row is written as a list.
        columns "columns": Vec<Text>,
        /// A file of its rows, in the ruleset's folder or below: CSV, TSV, Markdown, or a list.
        file "file": Option<Text>,
        /// What it is looked up by: one column of a pasted table, or two keys such as `["class", "level"]`.
        by "by": Vec<Text>,
        /// Rolls the dice in its text, as in `2d6 goblins`, and fills in its `{holes}`.
        roll_text "roll_text": bool,
        /// What words stand for in a pasted table's columns of numbers: `{ T = 1, No = 21 }`.
        words "words": Map<Formula>,
        /// The types of single columns: `{ xp = "number" }`.
        types "types": Map<TypeName>,
        /// The type of the entries, where they do not show it; `steps` for rows that act.
        type_name "type": Option<TypeName>,
        /// What the handout calls it.
        label "label": Option<Text>,
        /// Shows its numbers with their sign, as in +2.
        signed "signed": bool,
        ..rows
    }
}

record! {
    /// The coins of the game.
    Money("[money]") {
        /// Each coin, and its worth in the smallest one.
        coins "coins": Map<Coin>,
        /// How an amount is written, such as `{gold}-{silver}/{copper}`.
        notation "notation": Option<Text>,
        /// The part of its price that selling an item brings, such as 0.5.
        sell_rate "sell_rate": Option<Formula>,
        /// Keeps the coins that were gained, and makes change from them.
        keep_coins "keep_coins": bool,
        /// The most that can be owed, or `true` for any amount.
        debt "debt": Option<Formula>,
    }
}

record! {
    /// A coin. Its worth alone will do.
    Coin("a coin", short: "worth") {
        /// Its worth in the smallest coin.
        worth "worth": Formula,
        /// Its name when there are several.
        plural "plural": Option<Text>,
        /// What one adds to `money.weight`.
        weight "weight": Option<Formula>,
        /// Keeps it off the sheet, which then uses the other coins.
        hidden "hidden": bool,
    }
}

record! {
    /// Steps that run in order.
    Steps("[create]", short: "steps", edits: "steps") {
        /// What happens, in order.
        steps "steps": Vec<Step>,
    }
}

record! {
    /// An item or feature. Any other key is a field of your own; one that starts `on_` holds steps.
    Thing("an item or feature", short: "name") {
        /// What the sheet calls it.
        name "name": Option<Text>,

        /// Another thing, which it has all the keys of unless it gives its own.
        like "like": Option<Text>,
        /// Makes it a version of this item, or makes one of each that these ids and `#tags` name.
        version_of "version_of": Vec<Text>,
        /// What each version is called, with `{}` for the plain item's name.
        version_name "version_name": Option<Text>,
        /// Makes it a pattern: each one that is gained is a copy with a name of its own.
        named "named": Option<bool>,
        /// Lets other items be put in it.
        container "container": Option<Container>,
        /// How many of it the price buys.
        sold_in "sold_in": Option<Formula>,
        /// Only a step or `--force` takes it off or away, and nothing pushes it out of its slot.
        stays "stays": Option<bool>,
        /// Groups that it belongs to. `#weapon` is every thing tagged `weapon`.
        tags "tags": Vec<Text>,
        /// A few words shown beside it.
        note "note": Option<Node>,
        /// What it costs.
        price "price": Option<Formula>,
        /// When it can be bought.
        for_sale "for_sale": Option<Formula>,
        /// The slot or slots that it fills when equipped, or a choice such as `hand or belt`.
        slot "slot": Vec<Text>,
        /// What it takes to equip or use it, or to choose it if it is a feature.
        requires "requires": Vec<Requirement>,
        /// What it changes, by value: `{ armour = 2 }`.
        bonus "bonus": Map<Vec<Bonus>>,
        /// Gives a feature to every character for whom this is true.
        when "when": Option<Formula>,
        /// Lets a feature have a rank, from 0 up.
        ranked "ranked": Option<bool>,
        /// Makes it a bundle: whoever gains it gets these things in its place.
        contains "contains": Option<Formula>,
        /// What each copy keeps: a number, text, `{ uses = 3 }` or `{ boxes = 10 }`.
        state "state": Map<State>,
        /// Steps that run when it is gained.
        on_gain "on_gain": Option<Vec<Step>>,
        /// Steps that `rulekit use` runs.
        on_use "on_use": Option<Vec<Step>>,
        /// Steps that run when a feature is given to someone who has it.
        on_duplicate "on_duplicate": Option<Vec<Step>>,
        ..fields
    }
}

record! {
    /// Something that each copy of a thing keeps. Its start value alone will do.
    State("a thing's state", short: "start") {
        /// Its value when the thing is gained.
        start "start": Option<Formula>,
        /// Makes it a resource with this many uses. It starts full, and spending more than is left is refused.
        uses "uses": Option<Formula>,
        /// Makes it a track of this many boxes. It starts empty, and stops at either end.
        boxes "boxes": Option<Formula>,
        /// How many marks fill one box, if more than one.
        ticks "ticks": Option<Formula>,
        /// The `restore` steps that fill its uses, or clear its boxes.
        restored_by "restored_by": Vec<Text>,
        /// Keeps it off the sheet, and out of what commands say.
        hidden "hidden": bool,
    }
}

record! {
    /// What an item can have inside it. How much it holds alone will do.
    Container("a container", short: "holds") {
        /// How much fits.
        holds "holds": Formula,
        /// How much of that one item takes, such as `it.weight`. Otherwise each takes 1.
        each "each": Option<Formula>,
        /// Which items can go in, such as `it in #arrow`.
        filter "where": Option<Formula>,
    }
}

record! {
    /// A change to a value. An amount alone is added.
    Bonus("a bonus", short: "add") {
        /// Adds this.
        add "add": Option<Formula>,
        /// Replaces the value before anything is added. The highest wins.
        set "set": Option<Formula>,
        /// Another way to work out the value before anything is added. The best counts.
        base "base": Option<Formula>,
        /// Multiplies the total after the additions, rounding down.
        times "times": Option<Formula>,
        /// Raises the total to this.
        min "min": Option<Formula>,
        /// Lowers the total to this.
        max "max": Option<Formula>,
        /// Applies only while this is true.
        when "when": Option<Formula>,
        /// Of one group, only the best bonus and the worst penalty are added.
        group "group": Option<Text>,
    }
}

record! {
    /// A rule that gaining a thing or a rank, equipping, or a change of state may not break.
    Limit("a limit", short: "rule") {
        /// The test.
        rule "rule": Formula,
        /// What to say when it is false.
        message "message": Option<Text>,
                /// What the handout says in place of the rule. Empty, it says nothing.
        wording "wording": Option<Text>,
/// Only notes a breach on the sheet, and refuses nothing.
        warn "warn": bool,
        /// The kinds of member that it binds, or `party` for the shared stock.
        kinds "for": Vec<Text>,
    }
}

record! {
    /// Something that happens in play. Its steps alone will do.
    Action("an action", short: "steps", edits: "steps") {
        /// One line on what it does.
        about "about": Option<Text>,
                /// What the handout says in place of its requirements and steps. Empty, it leaves the action out.
        wording "wording": Option<Text>,
/// What has to be given with it, as in `amount=5`.
        inputs "inputs": Map<Input>,
        /// What has to be true first.
        requires "requires": Vec<Requirement>,
        /// What happens, in order.
        steps "steps": Vec<Step>,
        /// The kinds of member that can do it, or `party` for an action of the whole party.
        kinds "for": Vec<Text>,
        /// Leaves it to be run by other steps, not by `rulekit do`.
        hidden "hidden": bool,
    }
}

record! {
    /// A value given with an action. Its label alone will do.
    Input("an input", short: "label") {
        /// What a prompt asks.
        label "label": Option<Text>,
        /// A lower answer is refused.
        min "min": Option<Formula>,
        /// A higher answer is refused.
        max "max": Option<Formula>,
        /// The options, if it has to be one of some.
        from "from": Option<Formula>,
        /// Its value when none is given.
        default "default": Option<Formula>,
        /// Its type, if it is not a whole number.
        type_name "type": Option<TypeName>,
    }
}

record! {
    /// What belongs to the party as a whole.
    Party("[party]") {
        /// Values kept once for the whole party.
        stats "stats": Map<Stat>,
        /// Steps that run once, after the party's first characters are made.
        create "create": Steps,
        /// Steps that a member runs just before it leaves play.
        on_retire "on_retire": Vec<Step>,
    }
}

record! {
    /// A kind of party member other than a player's character.
    MemberKind("a kind of member", short: "name", edits: "steps") {
        /// What the sheet calls it.
        name "name": Option<Text>,
        /// The only stats that it has. It then has only the limits and actions that name it in `for`.
        stats "stats": Option<Vec<Text>>,
        /// How it is made, if not by [create].
        steps "steps": Option<Vec<Step>>,
    }
}

record! {
    /// The layout of the character sheet, in text, Markdown and HTML.
    Sheet("[sheet]", edits: "sections") {
        /// The heading, if it is more than the character's name.
        title "title": Option<Text>,
        /// The line under the heading.
        subtitle "subtitle": Option<Text>,
        /// The stat block for `--format line`, if it is not the whole sheet on one line.
        line "line": Option<Text>,
        /// What `rulekit party` shows of each member, if it is not the values that change in play.
        glance "glance": Option<Text>,
        /// The parts of the sheet, in order.
        sections "sections": Vec<Section>,
    }
}

record! {
    /// A part of the sheet. It has one of `scores`, `values`, `list`, `text` and `story`.
    Section("a sheet section") {
        /// Its heading, and its name for variants.
        title "title": Option<Text>,
        /// Values shown in boxes.
        scores "scores": Vec<Text>,
        /// Small text for each score, or for each entry of a list in place of its note. `it` is that one.
        beside "beside": Option<Text>,
        /// Values by name, or lines written as `Label: text with {holes}`.
        values "values": Vec<Text>,
        /// A list to show, such as `items`.
        list "list": Option<Formula>,
        /// Makes the list a table. Each is `Heading: text with {holes}`, where `it` is the entry.
        columns "columns": Vec<Text>,
        /// Empty lines to fill in by hand.
        blank "blank": Option<Formula>,
        /// What the list is ordered by: a number, lowest first, or text.
        sort "sort": Option<Formula>,
        /// Paragraphs, with `{holes}`.
        text "text": Vec<Text>,
        /// Shows the lines that `story` steps wrote.
        story "story": bool,
        /// Starts a new page, when the sheet is printed.
        new_page "new_page": bool,
        /// Shows the section only while this is true.
        when "when": Option<Formula>,
        /// The kinds of member whose sheet has it.
        kinds "for": Vec<Text>,
        /// In a variant's `add`: the section that this one goes before.
        before "before": Option<Text>,
        /// In a variant's `add`: the section that this one goes after.
        after "after": Option<Text>,
    }
}
