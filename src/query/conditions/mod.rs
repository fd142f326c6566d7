//! Turns the text of `--where` into requirements on an index's fields.

mod ranges;
mod suggest;

use crate::annotate::{Annotation, Annotator};
use crate::index::columns::{self, Column, Key, Phrase};
use crate::index::{self, Index};
use crate::ontology::pattern::{self, Choice, Clause, Comparison, SyntaxError, Term, Test};
use crate::ontology::{Definition, Degree, Meaning, Trapezoid};

/// The most requirements in one query, once its combinations are written out.
pub const MAX_REQUIREMENTS: usize = 32;
/// The most terms in all of them.
const MAX_TERMS: usize = 256;
/// The field that stands for a document's title and text together.
const TEXT: &str = "text";

/// Why conditions could not be applied.
#[derive(Debug, thiserror::Error)]
pub enum ConditionError {
    /// They break the syntax.
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    /// No document has the field.
    #[error("no document has a field {name:?}; {cure}")]
    UnknownField {
        /// As it was typed.
        name: String,
        /// The nearest field, or else the fields that there are.
        cure: String,
    },
    /// A term or an operator makes no sense where it is.
    #[error("{0}")]
    Unfit(String),
    /// There are too many conditions or terms.
    #[error(
        "the limit is {MAX_REQUIREMENTS} conditions and {MAX_TERMS} terms, with named combinations written out"
    )]
    TooMany,
    /// The index could not be read.
    #[error(transparent)]
    Index(#[from] index::Error),
}

type Result<T> = std::result::Result<T, ConditionError>;

/// A conjunction of requirements.
#[derive(Default)]
pub(crate) struct Conditions<'a> {
    pub requirements: Vec<Requirement<'a>>,
    /// What the user should know, such as a term that nothing defines.
    pub notes: Vec<String>,
}

/// A disjunction of terms on one field.
pub(crate) struct Requirement<'a> {
    /// As it would be typed alone.
    pub text: String,
    pub field: Field<'a>,
    pub importance: Degree,
    pub role: Role,
    pub terms: Vec<Alternative>,
}

#[derive(Clone)]
pub(crate) struct Field<'a> {
    pub name: String,
    /// `None` for the title and text together, which have postings instead.
    pub column: Option<Column<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// `field: term`
    Wanted,
    /// `field: -term`
    Excluded,
    /// `field = value`, `<` and `>`
    Filter,
    /// `field != value`
    NegatedFilter,
}

/// One term, with each way in which a value may match it.
#[derive(Default)]
pub(crate) struct Alternative {
    pub text: String,
    pub preference: Degree,
    pub phrases: Vec<Phrase>,
    pub whole: Option<Key>,
    pub range: Option<Trapezoid>,
}

impl<'a> Conditions<'a> {
    /// Reads conditions for this index. `annotator` must be the index's.
    pub fn read(text: &str, index: &'a Index, annotator: &mut Annotator) -> Result<Self> {
        let definitions = index.ontology().definitions();
        let mut reader = Reader {
            index,
            annotator,
            definitions: &definitions,
            open: Vec::new(),
            terms: 0,
            read: Self::default(),
        };
        reader.clauses(text, Degree::ONE)?;
        Degree::normalize(
            reader.read.requirements.iter_mut().map(|requirement| &mut requirement.importance),
        );
        Ok(reader.read)
    }
}

struct Reader<'a, 'b> {
    index: &'a Index,
    annotator: &'b mut Annotator,
    definitions: &'b [Definition],
    /// The combinations being written out. Within itself, a name means the plain term.
    open: Vec<&'b Definition>,
    terms: usize,
    read: Conditions<'a>,
}

impl<'a, 'b> Reader<'a, 'b> {
    fn clauses(&mut self, text: &str, limit: Degree) -> Result<()> {
        for Clause { name, importance, test } in pattern::clauses(text)? {
            let importance = importance.min(limit);
            match test {
                Some(Test::Graded(choices)) => {
                    let field = self.field(&name)?;
                    choices
                        .into_iter()
                        .try_for_each(|choice| self.choice(field.clone(), importance, choice))?;
                }
                Some(Test::Crisp(comparison, values)) => {
                    self.filter(self.field(&name)?, importance, comparison, &values)?
                }
                None => self.combination(&name, importance)?,
            }
        }
        Ok(())
    }

    fn field(&self, name: &str) -> Result<Field<'a>> {
        let column = self.index.column(name)?;
        if column.is_none() && !name.eq_ignore_ascii_case(TEXT) {
            let names = [self.index.field_names(), vec![TEXT]].concat();
            return Err(ConditionError::UnknownField {
                name: name.into(),
                cure: suggest::field(name, &names),
            });
        }
        Ok(Field { name: name.into(), column })
    }

    /// A name alone: whole conditions, or a term that was defined for one field.
    fn combination(&mut self, name: &str, importance: Degree) -> Result<()> {
        match self.definitions.iter().rfind(|known| known.is_of(name) && !self.open.contains(known))
        {
            Some(known @ Definition { meaning: Meaning::Conditions(text), .. }) => {
                self.write_out(known, |reader| reader.clauses(text, importance))
            }
            Some(Definition { field: Some(field), .. }) => {
                let terms = vec![Term { text: name.into(), quoted: false, weight: Degree::ONE }];
                self.choice(self.field(field)?, importance, Choice { excluded: false, terms })
            }
            _ => Err(ConditionError::Unfit(suggest::combination(name, self.definitions))),
        }
    }

    fn write_out(
        &mut self,
        combination: &'b Definition,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.count_term()?;
        self.open.push(combination);
        read(self)?;
        self.open.pop();
        Ok(())
    }

    fn choice(&mut self, field: Field<'a>, importance: Degree, choice: Choice) -> Result<()> {
        let weighted = |text: &str, weight| {
            if weight < Degree::ONE { format!("{text}^{weight}") } else { text.into() }
        };
        let typed: Vec<_> =
            choice.terms.iter().map(|term| weighted(&term.text, term.weight)).collect();
        let (role, sign) = if choice.excluded { (Role::Excluded, "-") } else { (Role::Wanted, "") };
        let text = format!("{}: {sign}{}", weighted(&field.name, importance), typed.join(" | "));
        let mut terms = Vec::new();
        self.alternatives(&field, choice.terms, Degree::ONE, &mut terms)?;
        self.push(Requirement { text, field, importance, role, terms })
    }

    fn alternatives(
        &mut self,
        field: &Field,
        mut terms: Vec<Term>,
        limit: Degree,
        out: &mut Vec<Alternative>,
    ) -> Result<()> {
        Degree::normalize(terms.iter_mut().map(|term| &mut term.weight));
        for Term { text, weight, .. } in terms {
            let preference = weight.min(limit);
            let known = Definition::find(self.definitions, &field.name, &text)
                .filter(|known| !self.open.contains(known));
            let range = match known.map(|known| (known, &known.meaning)) {
                Some((known, Meaning::Alternatives(inner))) => {
                    self.write_out(known, |reader| {
                        reader.alternatives(field, pattern::alternatives(inner)?, preference, out)
                    })?;
                    continue;
                }
                Some((_, &Meaning::Range(range))) => Some(range),
                _ => ranges::graded(&text, field.has_dates())?,
            };
            self.count_term()?;
            // A numeric label is graded as a range even against itself: *moderate* may be 25.
            let whole = range.is_none().then(|| Key::whole(&text));
            let term = Alternative { phrases: self.phrases(&text), text, preference, whole, range };
            self.read.notes.extend(suggest::check_term(
                &term,
                field,
                self.index.ontology(),
                self.definitions,
            )?);
            out.push(term);
        }
        Ok(())
    }

    fn phrases(&mut self, text: &str) -> Vec<Phrase> {
        let ontology = self.index.ontology();
        if let Some(concept) = ontology.identified(text).or_else(|| ontology.numbered_sense(text)) {
            return vec![Phrase::of_concept(concept)];
        }
        let mut annotation = Annotation::default();
        self.annotator.annotate(&[text], &mut annotation);
        let phrases = columns::phrases(&annotation, self.annotator, 0);
        self.terms += phrases.len().saturating_sub(1);
        phrases
    }

    fn filter(
        &mut self,
        field: Field<'a>,
        importance: Degree,
        comparison: Comparison,
        values: &[Term],
    ) -> Result<()> {
        let Some(column) = &field.column else {
            return Err(ConditionError::Unfit(format!(
                "the text cannot be compared; search it, or write `{TEXT}: word`"
            )));
        };
        let mut terms = Vec::new();
        for value in values {
            self.count_term()?;
            let range = ranges::crisp(comparison, value, column.has_dates())?;
            let is_equality = matches!(comparison, Comparison::Equal | Comparison::Unequal);
            let whole = is_equality.then(|| Key::whole(&value.text));
            let term = Alternative {
                text: value.text.clone(),
                preference: Degree::ONE,
                whole,
                range,
                ..Alternative::default()
            };
            self.read.notes.extend(suggest::check_value(&term, &field.name, column));
            terms.push(term);
        }
        let typed: Vec<_> = values.iter().map(|value| &*value.text).collect();
        let text = format!("{} {} {}", field.name, comparison.symbol(), typed.join(" | "));
        let role =
            if comparison == Comparison::Unequal { Role::NegatedFilter } else { Role::Filter };
        self.push(Requirement { text, field, importance, role, terms })
    }

    fn count_term(&mut self) -> Result<()> {
        self.terms += 1;
        if self.terms > MAX_TERMS { Err(ConditionError::TooMany) } else { Ok(()) }
    }

    fn push(&mut self, requirement: Requirement<'a>) -> Result<()> {
        self.read.requirements.push(requirement);
        let fits = self.read.requirements.len() <= MAX_REQUIREMENTS && self.terms <= MAX_TERMS;
        if fits { Ok(()) } else { Err(ConditionError::TooMany) }
    }
}

impl Field<'_> {
    /// The title and text together.
    pub fn text() -> Self {
        Self { name: TEXT.into(), column: None }
    }

    fn has_dates(&self) -> bool {
        self.column.as_ref().is_some_and(Column::has_dates)
    }
}
