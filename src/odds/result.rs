//! A distribution, and the figures that sum it up.

use dashu_int::ops::{Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use serde_json::json;

use super::simulate::{Counts, is_ordered};
use crate::dice::exact::{Weights, ratio};
use crate::eval::{Evaluator, Source};
use crate::game::{FunctionId, Game, Type};
use crate::value::{Currency, Decimal, Value};

/// 95% of a normal distribution is within this many standard deviations of its mean.
const Z: f64 = 1.959_964;

/// How likely each outcome of a formula is.
#[derive(Clone, Debug)]
pub struct Odds {
    weights: Weights,
    ty: Type,
    currency: Option<Currency>,
    /// For outcomes that are not numbers, each one's text and value. The weights then hold indexes.
    labels: Vec<(String, Value)>,
    /// The names that a ladder has for numbers.
    rungs: Vec<(crate::ruleset::RowRange, String)>,
    samples: Option<u64>,
    /// The share of characters that have no such value, and are not counted.
    pub(crate) absent: f64,
    /// The share of the characters rolled that were thrown away.
    pub(crate) thrown_away: f64,
    sums: std::sync::OnceLock<Sums>,
}

/// Of all the weights, and of each times its outcome.
#[derive(Clone, Debug)]
struct Sums {
    weight: UBig,
    moment: IBig,
}

/// One outcome.
pub struct Row {
    pub shown: String,
    pub chance: f64,
    pub at_least: f64,
    /// Its number, or else its place.
    pub raw: i64,
}

impl Odds {
    fn new(game: &Game, formula: FunctionId, weights: Weights, samples: Option<u64>, absent: f64) -> Self {
        let (ty, ladder) = (game.functions[formula].body.ty.clone(), game.functions[formula].ladder);
        let ranges = ladder
            .into_iter()
            .flat_map(|ladder| game.tables[ladder].ranges.iter().map(move |&(range, _)| (ladder, range)));
        Self {
            rungs: ranges
                .filter_map(|(ladder, range)| Some((range, game.rung(ladder, range.high)?.to_owned())))
                .collect(),
            weights,
            currency: (ty == Type::Money).then(|| game.currency.clone()),
            ty,
            labels: Vec::new(),
            samples,
            absent,
            thrown_away: 0.0,
            sums: Default::default(),
        }
    }

    pub(super) fn after_losing(self, thrown_away: f64) -> Self {
        Self { thrown_away, ..self }
    }

    fn with_labels(mut self, labelled: impl IntoIterator<Item = (String, (Value, UBig))>) -> Self {
        let mut labelled: Vec<_> = labelled.into_iter().collect();
        labelled.sort_by(|a, b| b.1.1.cmp(&a.1.1));
        (self.labels, self.weights.outcomes) =
            (0..).zip(labelled).map(|(index, (shown, (value, weight)))| ((shown, value), (index, weight))).unzip();
        self
    }

    pub(super) fn exact<S: Source>(eval: &Evaluator<S>, formula: FunctionId, weights: Weights, absent: f64) -> Self {
        let mut odds = Self::new(eval.game(), formula, weights, None, absent);
        if !odds.is_ordered() {
            let mut labelled: std::collections::BTreeMap<String, (Value, UBig)> = Default::default();
            for (value, weight) in std::mem::take(&mut odds.weights.outcomes) {
                labelled
                    .entry(eval.world.show(value, &odds.ty))
                    .or_insert_with(|| (eval.world.export(value, &odds.ty), UBig::ZERO))
                    .1 += weight;
            }
            odds = odds.with_labels(labelled);
        }
        Self { weights: odds.weights.reduced(), ..odds }
    }

    pub(super) fn estimated(game: &Game, formula: FunctionId, counts: Counts, samples: u64) -> Option<Self> {
        let counted: u64 =
            counts.numbers.iter().map(|(_, count)| count).chain(counts.others.values().map(|(_, count)| *count)).sum();
        let mut outcomes: Vec<(i64, UBig)> =
            counts.numbers.iter().map(|(value, count)| (value, count.into())).collect();
        outcomes.sort_unstable_by_key(|(value, _)| *value);
        let odds = Self::new(
            game,
            formula,
            Weights { outcomes, total: counted.into() },
            Some(counted),
            1.0 - counted as f64 / samples as f64,
        );
        let others = counts.others.into_iter().map(|(shown, (value, count))| (shown, (value, count.into())));
        (counted > 0).then(|| if odds.is_ordered() { odds } else { odds.with_labels(others) })
    }

    /// Whether the weights were worked out. If not, they are the counts of a simulation.
    pub fn is_exact(&self) -> bool {
        self.samples.is_none()
    }

    /// Each outcome and its weight in decimal digits. Numbers come in rising order.
    pub fn outcomes(&self) -> impl Iterator<Item = (Value, String)> {
        self.weights.outcomes.iter().map(|(raw, weight)| (self.value(*raw), weight.to_string()))
    }

    /// What the weights add up to, with any that were left out of endless explosions.
    pub fn total(&self) -> String {
        self.weights.total.to_string()
    }

    /// The mean. For a test it is the chance of true, and money is in the smallest coin.
    pub fn mean(&self) -> Option<f64> {
        let (sum, count) = self.mean_fraction()?;
        Some(ratio(&(&sum).unsigned_abs(), &count) * if sum < IBig::ZERO { -1.0 } else { 1.0 })
    }

    fn mean_fraction(&self) -> Option<(IBig, UBig)> {
        let Sums { moment, weight } = self.is_ordered().then(|| self.sums())?;
        Some((moment.clone(), weight * self.scale() as u64))
    }

    fn sums(&self) -> &Sums {
        self.sums.get_or_init(|| {
            let moment = self.weights.outcomes.iter().map(|(value, weight)| IBig::from(*value) * weight).sum();
            Sums { moment, weight: self.weights.sum() }
        })
    }

    /// The mean in lowest terms, if it is exact.
    pub(crate) fn exact_mean(&self) -> Option<String> {
        let (sum, count) = self.mean_fraction().filter(|_| self.is_exact() && self.left_out().is_zero())?;
        let common = (&sum).unsigned_abs().gcd(&count);
        Some(if count == common { (sum / common).to_string() } else { format!("{}/{}", sum / &common, count / common) })
    }

    pub(crate) fn is_ordered(&self) -> bool {
        is_ordered(&self.ty)
    }

    pub(crate) fn is_test(&self) -> bool {
        self.ty == Type::Flag
    }

    pub(crate) fn samples(&self) -> Option<u64> {
        self.samples
    }

    fn scale(&self) -> f64 {
        if self.ty == Type::Decimal { Decimal::SCALE as f64 } else { 1.0 }
    }

    fn left_out(&self) -> UBig {
        &self.weights.total - &self.sums().weight
    }

    pub(crate) fn left_out_chance(&self) -> f64 {
        ratio(&self.left_out(), &self.weights.total)
    }

    fn value(&self, raw: i64) -> Value {
        match self.ty {
            Type::Number => Value::Number(raw),
            Type::Decimal => Value::Decimal(Decimal(raw)),
            Type::Money => Value::Money(raw),
            Type::Flag => Value::Bool(raw != 0),
            _ => self.labels[raw as usize].1.clone(),
        }
    }

    pub(crate) fn show(&self, raw: i64) -> String {
        match (&self.ty, &self.currency) {
            (_, Some(currency)) => currency.show(raw),
            (Type::Number, _) if let Some((_, name)) = self.rungs.iter().find(|(range, _)| range.contains(raw)) => {
                crate::eval::on_rung(name, raw)
            }
            (Type::Number, _) => raw.to_string(),
            (Type::Decimal, _) => Decimal(raw).to_string(),
            (Type::Flag, _) => (raw != 0).to_string(),
            _ => self.labels[raw as usize].0.clone(),
        }
    }

    /// A mean or a spread. Money in several coins is rounded to the smallest.
    pub(crate) fn show_figure(&self, figure: f64) -> String {
        match &self.currency {
            Some(currency) if currency.has_several_coins() => currency.show(figure.round() as i64),
            _ if figure.abs() < 0.005 => "0.00".to_owned(),
            _ => format!("{figure:.2}"),
        }
    }

    pub(crate) fn rows(&self) -> Vec<Row> {
        let mut above = self.weights.total.clone();
        let row = |(raw, weight): &(i64, UBig)| {
            let at_least = ratio(&above, &self.weights.total);
            above -= weight;
            Row { shown: self.show(*raw), chance: ratio(weight, &self.weights.total), at_least, raw: *raw }
        };
        self.weights.outcomes.iter().map(row).collect()
    }

    /// The chance of true as a fraction, where that is exact.
    pub(crate) fn fraction(&self) -> Option<String> {
        self.exact_mean().filter(|fraction| fraction.contains('/') && fraction.len() <= 25)
    }

    /// The standard deviation.
    pub(crate) fn spread(&self) -> Option<f64> {
        let mean = self.mean()?;
        let square = |(raw, weight): &(i64, UBig)| {
            (*raw as f64 / self.scale() - mean).powi(2) * ratio(weight, &self.weights.total)
        };
        Some(self.weights.outcomes.iter().map(square).sum::<f64>().sqrt())
    }

    /// The lowest outcome that at least this percentage of all are at or below.
    pub(crate) fn percentile(&self, percent: u32) -> i64 {
        let (needed, mut below) = ((&self.weights.total * percent + 99u32) / 100u32, UBig::ZERO);
        let reaches = |(_, weight): &&(i64, UBig)| {
            below += weight;
            below >= needed
        };
        self.weights.outcomes.iter().find(reaches).map_or(self.weights.highest(), |(raw, _)| *raw)
    }

    /// For an estimate, where the true mean is with 95% confidence. A chance has Wilson's interval.
    pub(crate) fn interval(&self) -> Option<(f64, f64)> {
        let (mean, samples) = (self.mean()?, self.samples? as f64);
        if self.is_test() {
            return Some(self.chance_interval(mean));
        }
        let margin = Z * self.spread()? / (samples - 1.0).max(1.0).sqrt();
        Some((mean - margin, mean + margin))
    }

    pub(crate) fn chance_interval(&self, chance: f64) -> (f64, f64) {
        let Some(samples) = self.samples.map(|samples| samples as f64) else { return (chance, chance) };
        let (centre, shrink) = (chance + Z * Z / (2.0 * samples), 1.0 + Z * Z / samples);
        let margin = Z * (chance * (1.0 - chance) / samples + Z * Z / (4.0 * samples * samples)).sqrt();
        (((centre - margin) / shrink).max(0.0), ((centre + margin) / shrink).min(1.0))
    }

    pub(crate) fn has_same_weights(&self, other: &Self) -> bool {
        self.weights == other.weights
    }

    /// The figures that sum it up.
    pub(crate) fn summary(&self) -> serde_json::Value {
        let mut object = json!({ "exact": self.is_exact(), "mean": self.mean() });
        let percentiles = || {
            [5, 25, 50, 75, 95]
                .into_iter()
                .map(|percent| (percent.to_string(), json!(self.value(self.percentile(percent)))))
                .collect()
        };
        let extras = [
            ("mean_fraction", self.exact_mean().map(Into::into)),
            ("interval", self.interval().map(|interval| json!(interval))),
            ("spread", self.spread().map(Into::into)),
            ("percentiles", self.ty.is_numeric().then(|| serde_json::Value::Object(percentiles()))),
            ("absent", (self.absent > 0.0).then(|| self.absent.into())),
            ("thrown_away", (self.thrown_away > 0.0).then(|| self.thrown_away.into())),
            ("total", Some(self.total().into())),
            (
                "left_out",
                Some(self.left_out()).filter(|weight| !weight.is_zero()).map(|weight| weight.to_string().into()),
            ),
        ];
        extras.into_iter().filter_map(|(key, value)| Some((key, value?))).for_each(|(key, value)| object[key] = value);
        object
    }

    /// The lowest and the highest outcome.
    pub(crate) fn ends(&self) -> [Value; 2] {
        [self.weights.lowest(), self.weights.highest()].map(|raw| self.value(raw))
    }
}

/// The outcomes are written one at a time, since there can be a million.
impl serde::Serialize for Odds {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Outcome {
            value: Value,
            weight: String,
        }
        #[derive(serde::Serialize)]
        struct Whole<'o> {
            #[serde(flatten)]
            summary: serde_json::Value,
            #[serde(serialize_with = "outcomes")]
            outcomes: &'o Odds,
        }
        fn outcomes<S: serde::Serializer>(odds: &Odds, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(odds.outcomes().map(|(value, weight)| Outcome { value, weight }))
        }
        Whole { summary: self.summary(), outcomes: self }.serialize(serializer)
    }
}
