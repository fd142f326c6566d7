//! Says how a hit meets the conditions.

use serde::Serialize;
use serde_json::{Map, Value};

use super::Relaxed;
use super::grades::Grades;
use crate::index::{DocId, columns};
use crate::ontology::Degrees;
use crate::query::conditions::Requirement;

/// How a hit meets the conditions of a search.
#[derive(Debug, Serialize)]
pub struct Fit {
    /// Which group of the results it is in.
    pub tier: Tier,
    /// Its grades for each condition, in the order written.
    pub conditions: Vec<ConditionGrade>,
    /// The condition that holds it back most, unless it meets all of them fully.
    pub weakest: Option<String>,
    /// What was widened to reach it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relaxed: Option<Relaxed>,
}

/// A group of results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// Its necessity is above 0.
    Certain,
    /// Only its possibility is above 0.
    Possible,
    /// It meets a wider query.
    Relaxed,
}

/// A hit's grades for one condition, after the condition's importance.
#[derive(Debug, Serialize)]
pub struct ConditionGrade {
    /// As it would be typed alone.
    pub condition: String,
    /// The field that it tests.
    pub field: String,
    /// The hit's items in that field. The title and text are not repeated here.
    pub values: Vec<Value>,
    /// How certainly and how possibly the hit meets it.
    #[serde(flatten)]
    pub degrees: Degrees,
}

pub fn fit(
    doc: DocId,
    fields: &Map<String, Value>,
    requirements: &[Requirement],
    grades: &Grades,
    relaxed: Option<Relaxed>,
) -> Fit {
    let graded = requirements.iter().zip(&grades.by_requirement);
    let describe = |(one, grades): (&Requirement, &Vec<Degrees>)| ConditionGrade {
        condition: one.text.clone(),
        field: one.field.name.clone(),
        values: columns::items(fields, &one.field.name).into_iter().cloned().collect(),
        degrees: grades[doc as usize],
    };
    let conditions: Vec<_> = graded.map(describe).collect();
    let weakest = conditions
        .iter()
        .filter(|grade| grade.degrees != Degrees::CERTAIN)
        .min_by_key(|grade| grade.degrees);
    let tier = match relaxed {
        Some(_) => Tier::Relaxed,
        None if grades.of_document(doc).is_certain() => Tier::Certain,
        None => Tier::Possible,
    };
    Fit { tier, weakest: weakest.map(|grade| grade.condition.clone()), conditions, relaxed }
}
