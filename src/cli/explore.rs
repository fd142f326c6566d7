//! The flags of `porul search` for groups and individuals, and how the results of exploring read.

use std::io::{self, Write};

use porul::rank::{About, Group, Hit, Options, Results, Widening};

use super::hits::{self, INDENT};
use super::style::{FAINT, STRONG, count, plain};

const HITS_SHOWN_IN_A_GROUP: usize = 3;
const INDIVIDUALS_SHOWN: usize = 8;

#[derive(clap::Args)]
#[command(next_help_heading = "Groups and individuals")]
pub struct ExploreArgs {
    /// Cluster the hits by what they are about; --limit is then 40 by default
    #[arg(long)]
    group: bool,
    /// Documents about the individuals of your RDF that satisfy this, as in 'Cell Phone; maker = Nokia'
    ///
    /// The syntax is that of --where. A class or an individual may stand alone, `type:` and `name =`
    /// test those, and any other field is a property. Repeat the flag for alternatives.
    #[arg(long, value_name = "CONSTRAINT", conflicts_with_all = ["relax", "rounds", "pin", "max_cost", "actions"])]
    about: Vec<String>,
    /// What you want to read about those individuals, such as 'user comments'; repeatable
    #[arg(long, value_name = "WORDS", requires = "about")]
    aspect: Vec<String>,
}

impl ExploreArgs {
    pub fn apply(self, options: Options) -> Options {
        Options { group: self.group, about: self.about, aspects: self.aspect, ..options }
    }
}

pub fn write_individuals(
    out: &mut impl Write,
    About { total, individuals }: &About,
) -> io::Result<()> {
    let (shown, rest) = (
        &individuals[..individuals.len().min(INDIVIDUALS_SHOWN)],
        total.saturating_sub(INDIVIDUALS_SHOWN),
    );
    match (shown, rest) {
        ([], _) => Ok(()),
        (_, 0) => writeln!(out, "About {}\n", plain(&shown.join(", "))),
        _ => writeln!(out, "About {} and {rest} more\n", plain(&shown.join(", "))),
    }
}

/// What a hit shares with the document it is like, or its evidence for the individuals.
pub fn write_grounds(out: &mut impl Write, hit: &Hit) -> io::Result<()> {
    if !hit.shared.is_empty() {
        writeln!(out, "{INDENT}{FAINT}shares:{FAINT:#} {}", plain(&hit.shared.join(", ")))?;
    }
    match hit.evidence.and_then(|evidence| Some((evidence.object, evidence.aspect?))) {
        Some((object, aspect)) => writeln!(
            out,
            "{INDENT}{FAINT}evidence:{FAINT:#} object {object:.2}, aspect {aspect:.2}"
        ),
        None => Ok(()),
    }
}

/// The best hits of each group in full, and the rest on a line each. Hits keep their ranks.
pub fn write_groups(out: &mut impl Write, results: &Results, offset: usize) -> io::Result<()> {
    let (together, alone): (Vec<_>, Vec<_>) =
        results.groups.iter().partition(|group| group.hits.len() > 1);
    let others = Group {
        label: "Others".into(),
        concepts: Vec::new(),
        hits: alone.iter().flat_map(|group| group.hits.clone()).collect(),
    };
    for (number, group) in
        together.into_iter().chain([&others]).filter(|group| !group.hits.is_empty()).enumerate()
    {
        let gap = if number == 0 { "" } else { "\n" };
        writeln!(
            out,
            "{gap}{STRONG}{}{STRONG:#}  {FAINT}{}{FAINT:#}",
            plain(&group.label),
            count(group.hits.len(), "hit")
        )?;
        let mut members = (offset.saturating_add(1)..)
            .zip(&results.hits)
            .filter(|(_, hit)| group.hits.contains(&hit.id));
        members
            .by_ref()
            .take(HITS_SHOWN_IN_A_GROUP)
            .try_for_each(|(rank, hit)| hits::write_hit(out, rank, hit))?;
        for (rank, hit) in members {
            let name = if hit.title.is_empty() { &hit.snippet.text } else { &hit.title };
            writeln!(
                out,
                "{rank:>2}. {}  {FAINT}[{}]{FAINT:#}",
                plain(name).trim(),
                plain(&hit.id)
            )?;
        }
    }
    Ok(())
}

pub fn write_blocked(out: &mut impl Write, widening: &Widening) -> io::Result<()> {
    widening.blocked.iter().flatten().try_for_each(|(item, actions)| {
        let [item, actions, term] =
            [item, &actions.join(" or "), &widening.term].map(|text| plain(text));
        writeln!(
            out,
            "{INDENT}{STRONG}replacing {item} will not work:{STRONG:#} you cannot {actions} {term}"
        )
    })
}

/// Whether a hit offers a substitution that the action data says nothing of.
pub fn is_unchecked(hit: &Hit) -> bool {
    let mut widened =
        hit.fit.iter().flat_map(|fit| &fit.relaxed).flat_map(|relaxed| &relaxed.widened);
    widened.any(|widening| {
        widening.blocked.is_none() && !widening.dropped && !widening.replace.is_empty()
    })
}
