//! Times rulekit beside its peers. The two sides take turns, and each one's best round counts.

use std::error::Error;
use std::hint::black_box;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use rulekit::{Generator, Options, Roll, Rules};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const ROUNDS: usize = 15;
const ROUND: Duration = Duration::from_millis(15);

/// Seconds for one call, over a round.
fn round(work: &mut impl FnMut() -> Outcome) -> Outcome<f64> {
    let (start, mut calls, mut batch) = (Instant::now(), 0u32, 1);
    while start.elapsed() < ROUND {
        for _ in 0..batch {
            work()?;
        }
        calls += batch;
        batch = (batch * 2).min(4096);
    }
    Ok(start.elapsed().as_secs_f64() / f64::from(calls))
}

fn race(mut ours: impl FnMut() -> Outcome, mut theirs: impl FnMut() -> Outcome) -> Outcome<(f64, f64)> {
    (0..ROUNDS)
        .try_fold((f64::MAX, f64::MAX), |best, _| Ok((best.0.min(round(&mut ours)?), best.1.min(round(&mut theirs)?))))
}

fn keep<T>(value: T) -> Outcome {
    black_box(value);
    Ok(())
}

fn for_tyche(formula: &str) -> Outcome<tyche::Expr> {
    Ok(formula.replace('!', "x").parse().map_err(|error| format!("{error:?}"))?)
}

fn rolling() -> Outcome {
    println!("| Roll | rulekit, ns | tyche, ns | Ratio |\n|---|---|---|---|");
    for formula in [
        "3d6",
        "1d20+5",
        "4d6kh3",
        "8d6!",
        "100d6",
        "2d20kl1",
        "10d10kh5",
        "2d8+1d6+3",
        "4d6rr1kh3",
        "4d6min2",
        "5d10kl2+3",
        "3d8!+1d4",
        "40d100kh20",
    ] {
        let (roll, mut dice) = (Roll::new(formula)?, tyche::dice::roller::FastRand::with_seed(1));
        let (mut roller, peer) = (roll.roller(1)?, for_tyche(formula)?);
        let (ours, theirs) = race(|| keep(roller.roll()?), || keep(black_box(&peer).eval(&mut dice)?.calc()?))?;
        println!("| `{formula}` | {:.1} | {:.1} | {:.1}x |", ours * 1e9, theirs * 1e9, theirs / ours);
    }
    Ok(())
}

/// icepool remembers what it has worked out, so each timing is a new process.
fn icepool(count: u32, sides: u32, kept: u32, mean: f64) -> Option<f64> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/icepool_times.py");
    let output = std::process::Command::new("python3")
        .arg(script)
        .args([count, sides, kept].map(|number| number.to_string()))
        .output()
        .ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    let (seconds, their_mean) = text.trim().split_once(' ')?;
    assert!((their_mean.parse::<f64>().ok()? - mean).abs() < 1e-9, "the means differ");
    seconds.parse().ok()
}

/// A pool in our spelling, and xdy's calculation of its odds.
fn pool(count: u32, sides: u32, kept: u32) -> Outcome<(String, impl FnMut() -> Outcome)> {
    let (ours, theirs) = match count - kept {
        0 => (format!("{count}d{sides}"), format!("{count}D{sides}")),
        dropped => (format!("{count}d{sides}kh{kept}"), format!("{count}D{sides} drop lowest {dropped}")),
    };
    let peer = xdy::Evaluator::new(xdy::compile(&theirs).map_err(|error| error.to_string())?);
    let build = move || {
        let plan = peer.plan_distribution([]).map_err(|error| error.to_string())?;
        let budget = xdy::Budget { steps: u64::MAX, cells: u64::MAX };
        keep(plan.build(budget, &xdy::Unobserved).map_err(|error| error.to_string())?)
    };
    Ok((ours, build))
}

fn odds() -> Outcome {
    println!("\n| Odds | rulekit, ms | xdy, ms | Ratio | icepool, ms | Ratio |\n|---|---|---|---|---|---|");
    for (count, sides, kept) in [
        (100, 6, 100),
        (50, 10, 5),
        (20, 20, 10),
        (100, 20, 50),
        (1000, 6, 1000),
        (4, 6, 3),
        (30, 100, 30),
        (12, 100, 7),
    ] {
        let (formula, build) = pool(count, sides, kept)?;
        let roll = Roll::new(&formula)?;
        let odds = roll.odds()?;
        assert!(odds.is_exact());
        let (ours, theirs) = race(|| keep(roll.odds()?), build)?;
        let python = icepool(count, sides, kept, odds.mean().unwrap_or_default())
            .map_or("not installed |".to_owned(), |seconds| format!("{:.1} | {:.0}x", seconds * 1e3, seconds / ours));
        println!("| `{formula}` | {:.3} | {:.3} | {:.1}x | {python} |", ours * 1e3, theirs * 1e3, theirs / ours);
    }
    Ok(())
}

/// The same character by hand: its own generator, a name, a home, thirteen dice, the kit and every value.
fn by_hand(seed: u64, index: u64) -> ([i64; 13], [usize; 2], [(u8, i64); 2]) {
    let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(seed ^ index);
    let picks = [rng.random_range(0..48), rng.random_range(0..2)];
    let mut roll = |count: u32, sides: i32| (0..count).map(|_| i64::from(rng.random_range(1..=sides))).sum::<i64>();
    let scores = [roll(3, 6), roll(3, 6), roll(3, 6)];
    let [melee, ranged, magical] = scores.map(|score| (score - 10).div_euclid(2));
    let (hp, money) = (scores[0] + roll(1, 8), roll(3, 6) * 3);
    (
        [
            scores[0],
            scores[1],
            scores[2],
            hp,
            hp,
            money,
            10 + ranged,
            melee,
            ranged,
            magical,
            4 + melee,
            4 + ranged,
            4 + magical,
        ],
        picks,
        [(0, 1), (1, 1)],
    )
}

fn characters() -> Outcome {
    let rules = Rules::bundled("hyrule")?;
    let names = [
        "STR",
        "DEX",
        "MIND",
        "max_hp",
        "hp",
        "money",
        "AC",
        "melee",
        "ranged",
        "magical",
        "fortitude",
        "reflex",
        "willpower",
    ];
    let keys = names.iter().map(|name| rules.key(name)).collect::<Result<Vec<_>, _>>()?;
    let generator = Generator::new(rules, &Options::default())?;
    let (mut maker, mut made, mut written) = (generator.maker()?, 0, 0);
    let ours = || {
        made += 1;
        let mut character = maker.character(made)?;
        keys.iter().try_for_each(|&key| keep(character.get(key)?))
    };
    let theirs = || {
        written += 1;
        keep(by_hand(7, black_box(written)))
    };
    let (ours, theirs) = race(ours, theirs)?;
    println!(
        "\nA Hyrule character and its 13 numbers: {:.0} ns, {:.1} times the {:.0} ns of hand-written Rust.",
        ours * 1e9,
        ours / theirs,
        theirs * 1e9
    );
    Ok(())
}

/// Characters with all their values, with the rules tuned and as they are written.
fn games() -> Outcome {
    println!("\n| Character | Tuned, ns | Untuned, ns | Ratio |\n|---|---|---|---|");
    for (game, level) in [("hyrule", None), ("adventure", None), ("knave", None), ("srd5", Some("10"))] {
        let rules = Rules::bundled(game)?;
        let keys = rules.contents().values.iter().map(|value| rules.key(&value.name)).collect::<Result<Vec<_>, _>>()?;
        let answers = level.iter().map(|level| ("level".to_owned(), level.to_string())).collect();
        let generator = Generator::new(rules, &Options { answers, ..Options::default() })?;
        let (untuned, keys) = (generator.clone().untuned(), &keys);
        let [tuned, plain] = [generator.maker()?, untuned.maker()?].map(|mut maker| {
            let mut made = 0;
            move || {
                made += 1;
                let mut character = maker.character(made)?;
                keys.iter().try_for_each(|&key| keep(character.get(key)?))
            }
        });
        let (tuned, plain) = race(tuned, plain)?;
        let level = level.map(|level| format!(", level {level}")).unwrap_or_default();
        println!("| `{game}`{level} | {:.0} | {:.0} | {:.1}x |", tuned * 1e9, plain * 1e9, plain / tuned);
    }
    Ok(())
}

fn loading() -> Outcome {
    println!("\n| Loading | ms |\n|---|---|");
    for game in ["hyrule", "srd5"] {
        println!("| `{game}` | {:.2} |", race(|| keep(Rules::bundled(game)?), || Ok(()))?.0 * 1e3);
    }
    Ok(())
}

/// The whole process, on one thread, with its output thrown away.
fn command(line: &str) -> Outcome {
    let program =
        std::env::var("RULEKIT").unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/release/rulekit").into());
    let mut command = Command::new(program);
    command.args(line.split(' ')).env("RAYON_NUM_THREADS", "1").stdout(Stdio::null()).stderr(Stdio::null());
    if command.status()?.success() { Ok(()) } else { Err(format!("`{line}` failed").into()) }
}

fn csv_by_hand(count: u64) -> Outcome {
    let (mut out, mut digits) = (std::io::BufWriter::new(std::fs::File::create("/dev/null")?), itoa::Buffer::new());
    let names: Vec<String> = (0..48).map(|index| format!("Nam{index}")).collect();
    for index in 0..count {
        let (numbers, [name, home], kit) = by_hand(7, index);
        out.write_all(names[name].as_bytes())?;
        for number in numbers.into_iter().chain([kit.len() as i64]) {
            out.write_all(b",")?;
            out.write_all(digits.format(number).as_bytes())?;
        }
        out.write_all([",Hyrule Castle Town,false\n", ",Kakariko Village,false\n"][home].as_bytes())?;
    }
    Ok(out.flush()?)
}

fn commands() -> Outcome {
    println!("\n| Command | ms | Peer | ms | Ratio |\n|---|---|---|---|---|");
    let row = |line: &str, peer: &str, theirs: &mut dyn FnMut() -> Outcome| -> Outcome {
        let (ours, theirs) = race(|| command(line), theirs)?;
        println!("| `{line}` | {:.1} | {peer} | {:.1} | {:.2}x |", ours * 1e3, theirs * 1e3, theirs / ours);
        Ok(())
    };
    row("gen hyrule -n 1000000 --format csv", "by hand", &mut || csv_by_hand(1_000_000))?;
    for formula in ["3d6", "4d6kh3", "5d10kl2+3", "3d8!+1d4", "4d6rr1kh3"] {
        let (peer, mut dice) = (for_tyche(formula)?, tyche::dice::roller::FastRand::with_seed(1));
        row(&format!("odds {formula} --samples 2000000"), "tyche", &mut || {
            let mut tally = [0u32; 256];
            for _ in 0..2_000_000 {
                tally[black_box(&peer).eval(&mut dice)?.calc()? as usize % 256] += 1;
            }
            keep(tally)
        })?;
    }
    for (count, sides) in [(400, 12), (1000, 6)] {
        let (formula, mut build) = pool(count, sides, count)?;
        row(&format!("odds {formula}"), "xdy", &mut build)?;
    }
    Ok(())
}

fn main() -> Outcome {
    let wanted = std::env::args().nth(1).filter(|word| word != "--bench");
    let parts = [
        ("rolling", rolling as fn() -> Outcome),
        ("odds", odds),
        ("characters", characters),
        ("games", games),
        ("loading", loading),
        ("commands", commands),
    ];
    parts
        .into_iter()
        .filter(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted == name))
        .try_for_each(|(_, part)| part())
}
