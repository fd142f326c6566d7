//! What the terms of RDF Schema, OWL and SKOS mean for the concept graph.

use crate::ontology::draft::Rank;
use crate::ontology::{Degree, Edge, Relation};
use crate::source::rdf::{is_built_in, local_name};

/// What a resource is. It may be several of these.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Concept,
    Class,
    Individual,
    /// Not declared, but part of a hierarchy.
    Implied,
    /// Not declared, but labelled or mapped to.
    Mentioned,
    ObjectProperty,
    Deprecated,
    /// Something that is no concept, such as a scheme, a data property or `owl:Thing`.
    Other,
}

/// What a predicate says.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Type,
    Label(Rank),
    /// The text of a SKOS-XL label.
    LiteralForm,
    /// An OBO synonym that is not exact.
    Synonym(Relation, Degree),
    SubClass,
    EquivalentClass,
    Broader,
    Narrower,
    Related,
    /// Any other edge.
    Link(Relation, Degree),
    SubProperty,
    Deprecated,
    First,
    Rest,
    Intersection,
    Union,
    OnProperty,
    Filler,
    /// Documentation, which nobody expects to change a search.
    Note,
    Unknown,
}

impl Role {
    /// What the object is to the subject, if both are concepts.
    pub fn edge(self) -> Option<(Relation, Degree)> {
        match self {
            Self::Type | Self::SubClass | Self::Broader => Some((Relation::Broader, Degree::ONE)),
            Self::Narrower => Some((Relation::Narrower, Degree::ONE)),
            Self::EquivalentClass => Some((Relation::Equivalent, Degree::ONE)),
            Self::Related => Some((Relation::Related, Edge::RELATED)),
            Self::Link(relation, degree) => Some((relation, degree)),
            _ => None,
        }
    }
}

/// What it makes a resource to have this type, unless the type is one of the file's own classes.
pub(super) fn kind(class: &str) -> Option<Kind> {
    is_built_in(class).then(|| match local_name(class) {
        "Concept" => Kind::Concept,
        "Class" => Kind::Class,
        "NamedIndividual" | "Thing" => Kind::Individual,
        "Resource" | "Restriction" => Kind::Mentioned,
        "ObjectProperty" => Kind::ObjectProperty,
        "DeprecatedClass" => Kind::Deprecated,
        _ => Kind::Other,
    })
}

pub(super) fn role(predicate: &str) -> Role {
    let name = local_name(predicate);
    let scope = name.strip_circumfix("has", "Synonym");
    if let Some(scope) = scope.filter(|scope| !scope.is_empty()) {
        return super::synonym_scope(scope)
            .map_or(Role::Label(Rank::Alternative), |(r, d)| Role::Synonym(r, d));
    }
    // These names mean the same in FOAF, schema.org, Dublin Core, ISO 25964 and private namespaces.
    match name {
        "prefLabel" | "label" | "name" => Role::Label(Rank::Preferred),
        "altLabel" | "hiddenLabel" | "alternateName" | "synonym" | "hasSynonym" => {
            Role::Label(Rank::Alternative)
        }
        "broader" | "broaderTransitive" | "broaderGeneric" | "broaderInstantial" => Role::Broader,
        "narrower" | "narrowerTransitive" | "narrowerGeneric" | "narrowerInstantial" => {
            Role::Narrower
        }
        "title" | "description" | "created" | "modified" | "creator" | "license" => Role::Note,
        _ if super::is_part_whole(name) => Role::Link(Relation::Related, Edge::RELATED),
        _ if is_built_in(predicate) => built_in_role(name),
        _ => Role::Unknown,
    }
}

fn built_in_role(name: &str) -> Role {
    match name {
        "type" => Role::Type,
        "literalForm" => Role::LiteralForm,
        "subClassOf" => Role::SubClass,
        "equivalentClass" => Role::EquivalentClass,
        "related" => Role::Related,
        "sameAs" | "exactMatch" => Role::Link(Relation::Equivalent, Degree::ONE),
        "closeMatch" => Role::Link(Relation::Equivalent, Edge::CLOSE),
        "broadMatch" => Role::Link(Relation::Broader, Edge::CLOSE),
        "narrowMatch" => Role::Link(Relation::Narrower, Edge::CLOSE),
        "relatedMatch" | "seeAlso" => Role::Link(Relation::Related, Edge::RELATED),
        "subPropertyOf" => Role::SubProperty,
        "deprecated" => Role::Deprecated,
        "first" => Role::First,
        "rest" => Role::Rest,
        "intersectionOf" => Role::Intersection,
        "unionOf" => Role::Union,
        "onProperty" => Role::OnProperty,
        "someValuesFrom" | "hasValue" => Role::Filler,
        "comment" | "definition" | "example" | "note" | "versionInfo" | "versionIRI"
        | "isDefinedBy" | "inScheme" | "topConceptOf" | "hasTopConcept" => Role::Note,
        _ if name.ends_with("Note") => Role::Note,
        _ => Role::Unknown,
    }
}
