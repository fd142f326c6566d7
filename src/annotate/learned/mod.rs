//! `--wsd learned`: senses scored by table look-ups, in three stages.
//!
//! 1. *Local*: each sense's prior and its collocations with the words around it. This settles the
//!    words that leave little doubt.
//! 2. *Topical*: the senses settled or favoured so far make the context with which the glosses of
//!    the remaining senses are compared.
//! 3. *Discourse*: the occurrences of a word lean towards one sense.

mod agenda;
mod context;
pub mod cues;
mod discourse;
mod explain;
mod lanes;
mod local;
pub mod model;
pub mod profiles;
mod topical;

use multiversion::multiversion;

use super::lexemes::Lexemes;
use super::passage::{Genre, LANES, Lanes, Passage};
use crate::cache::Picks;
use crate::lexicon::Lexicon;
use agenda::{Agenda, Occurrences, Shortcuts};
use context::Context;
use cues::Links;
use model::{Features, Model, feature};
use profiles::Profiles;

pub struct Learned {
    pub model: Model,
    lexicon: &'static Lexicon,
    pub profiles: Profiles,
    links: Links,
    context: Context,
    agenda: Agenda,
    /// The targets that the local stage left in doubt, and those whose word occurs again.
    doubtful: Picks,
    recurring: Picks,
    /// By target, the probability of its best local sense.
    confidences: Vec<f32>,
    /// The score of each sense, laid out as [`Passage::probabilities`] is.
    scores: Vec<Lanes>,
    /// For the first occurrence of each lexeme, the sum of the probabilities of all occurrences.
    pooled: Vec<Lanes>,
    /// By lexeme.
    occurrences: Vec<Occurrences>,
    /// When present, receives the features of each sense of the last passage.
    pub trace: Option<Vec<Features>>,
}

impl Learned {
    pub fn new(model: &Model, lexicon: &'static Lexicon) -> Self {
        Self {
            model: *model,
            lexicon,
            profiles: Profiles::default(),
            links: Links::default(),
            context: Context::default(),
            agenda: Agenda::default(),
            doubtful: Picks::default(),
            recurring: Picks::default(),
            confidences: Vec::new(),
            scores: Vec::new(),
            pooled: Vec::new(),
            occurrences: Vec::new(),
            trace: None,
        }
    }

    /// Fills in the passage's probabilities.
    pub fn disambiguate(&mut self, passage: &mut Passage, lexemes: &Lexemes, genre: Genre) {
        self.profiles.update(lexemes, self.lexicon, &self.model);
        self.occurrences.resize(lexemes.len(), Occurrences::default());
        self.confidences.resize(passage.targets.len(), 0.0);
        self.scores.resize(passage.probabilities.len(), [0.0; LANES]);
        if let Some(trace) = &mut self.trace {
            trace.clear();
            trace.resize(passage.probabilities.len() * LANES, [0.0; feature::COUNT]);
        }
        run_stages(self, passage, Shortcuts::of(passage, genre));
    }
}

/// Everything is inlined here, so that it is compiled for each set of vector instructions.
#[multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512vl+avx512vbmi2+bmi1+bmi2",
    "x86_64+avx2+bmi1+bmi2"
))]
fn run_stages(learned: &mut Learned, passage: &mut Passage, shortcuts: Shortcuts) {
    learned.make_agenda(passage, shortcuts);
    learned.score_locally(passage, shortcuts);
    learned.gather_context(passage);
    learned.score_topically(passage, shortcuts.least);
    learned.score_by_discourse(passage);
    learned.forget_occurrences(passage);
}
