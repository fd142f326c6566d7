//! RDF files to triples: Turtle, N-Triples, RDF/XML and JSON-LD, with TriG and N-Quads.
//!
//! Nothing is ever fetched: no import, no external entity, no remote JSON-LD context.

mod xml;

use oxrdf::Literal;
pub use oxrdf::{NamedOrBlankNode, Term, Triple};
pub use oxrdfio::RdfFormat;
use oxrdfio::{RdfParseError, RdfParser, RdfSyntaxError};

use super::error::Fault;

/// What relative IRIs are resolved against: one base for all files, so that it stays true when they
/// move. Alone, it is `rdf:about=""`, the file itself.
pub(super) const BASE: &str = "file:///";

/// The RDF syntax of a file, by its content or else by its name. `.owl` and `.rdf` files come in all.
pub fn format(name: &str, text: &str) -> Option<RdfFormat> {
    let is_content = |line: &&str| !line.is_empty() && !line.starts_with('#');
    let first = text.lines().map(str::trim_start).find(is_content)?;
    let word = first.split_whitespace().next()?;
    let name = name.to_lowercase();
    let extension = name.trim_end_matches(".gz").trim_end_matches(".zst").rsplit('.').next()?;
    let by_name = RdfFormat::from_extension(extension).filter(|_| extension != "txt");
    let is_iri = word.starts_with('<') && word.contains('>') && word.contains([':', '#']);
    let is_directive = ["@prefix", "@base"].contains(&word)
        || ["prefix", "base"].contains(&&*word.to_lowercase()) && first.contains('<');
    if word.starts_with('<') && (!is_iri || word.starts_with("<!") || word.starts_with("<?")) {
        Some(RdfFormat::RdfXml)
    } else if is_iri || is_directive || word.starts_with("_:") {
        // Turtle includes N-Triples, but its parser is slower.
        by_name
            .filter(|&format| {
                format != RdfFormat::RdfXml && !is_directive || format == RdfFormat::TriG
            })
            .or(Some(RdfFormat::Turtle))
    } else {
        by_name
    }
}

/// Calls `visit` with each triple of a decoded file, and stops at the first syntax error.
/// Blank nodes keep their names, which mean nothing outside the file.
pub fn read(text: &str, format: RdfFormat, mut visit: impl FnMut(Triple)) -> Result<(), Fault> {
    let parser = RdfParser::from_format(format).with_base_iri(BASE).expect("a valid IRI");
    if format == RdfFormat::RdfXml {
        return xml::read(text, parser, visit);
    }
    for quad in parser.for_slice(text) {
        let line = |error: &RdfSyntaxError| error.location().map(|at| at.start.line + 1);
        visit(quad.map_err(|error| invalid(format, line(&error), error.into()))?.into());
    }
    Ok(())
}

fn invalid(format: RdfFormat, line: Option<u64>, error: RdfParseError) -> Fault {
    let cause = error.to_string().replace(char::is_control, " ");
    Fault::malformed(line, format!("not valid {}: {cause}", format.name()))
}

/// Whether a literal is typed as text, with or without a language, so that `007` is no number.
pub fn is_string(literal: &Literal) -> bool {
    literal.datatype().as_str().to_lowercase().ends_with("string")
}

/// Whether an IRI belongs to RDF, RDF Schema, OWL, SKOS or XML Schema themselves.
pub fn is_built_in(iri: &str) -> bool {
    let namespaces = [
        "1999/02/22-rdf-syntax-ns#",
        "2000/01/rdf-schema#",
        "2002/07/owl#",
        "2004/02/skos/core#",
        "2008/05/skos",
        "2001/XMLSchema#",
    ];
    let path = iri.strip_prefix("http://www.w3.org/").or(iri.strip_prefix("https://www.w3.org/"));
    path.is_some_and(|path| namespaces.iter().any(|namespace| path.starts_with(namespace)))
}

/// The end of an IRI, which is often a readable name: `Merlot` for `http://example.org/wine#Merlot`.
pub fn local_name(iri: &str) -> &str {
    iri.trim_end_matches(['/', '#']).rsplit(['#', '/', ':']).next().unwrap_or(iri)
}

/// The local name of an IRI as words: escapes are decoded, and underscores become spaces.
pub fn readable_name(iri: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), local_name(iri).as_bytes());
    while let [first, tail @ ..] = rest {
        let hex = tail.get(..2).filter(|_| *first == b'%').and_then(|hex| str::from_utf8(hex).ok());
        let escaped = hex.and_then(|hex| u8::from_str_radix(hex, 16).ok());
        bytes.push(escaped.unwrap_or(*first));
        rest = &tail[if escaped.is_some() { 2 } else { 0 }..];
    }
    String::from_utf8_lossy(&bytes).replace('_', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn triples(name: &str, text: &str) -> Result<Vec<String>, String> {
        let mut triples = Vec::new();
        let read =
            read(text, format(name, text).unwrap(), |triple| triples.push(triple.to_string()));
        read.map(|()| triples).map_err(|fault| fault.in_file(name).to_string())
    }

    fn xml(entities: &str, body: &str) -> String {
        format!(
            "<?xml version='1.0' encoding='ISO-8859-1'?>\n<!DOCTYPE rdf:RDF [{entities}]>\n\
             <rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns:e='urn:e:'>\n{body}\n</rdf:RDF>"
        )
    }

    #[test]
    fn content_tells_the_syntax_whatever_the_name() {
        let body = "<rdf:Description rdf:about='&e;a'><e:p>x</e:p></rdf:Description>";
        let files = [
            "# A comment\n@prefix e: <urn:e:> . e:a e:p 'x' .",
            "PREFIX e: <urn:e:>\ne:a e:p 'x' .",
            "<urn:e:a> <urn:e:p> \"x\" .",
            &xml("<!ENTITY e 'urn:e:'>", body),
        ];
        for (text, name) in
            files.iter().flat_map(|text| ["a.owl", "a.rdf", "a.nt", "a"].map(|name| (text, name)))
        {
            assert_eq!(
                triples(name, text).unwrap(),
                ["<urn:e:a> <urn:e:p> \"x\""],
                "{name}: {text}"
            );
        }
        assert_eq!(format("synonyms.txt", "base, foundation"), None);
    }

    #[test]
    fn errors_name_their_line() {
        let error = |name, text: &str| triples(name, text).unwrap_err();
        assert!(
            error("a.ttl", "@prefix e: <urn:e:> .\n\ne:a f:p 1 .")
                .starts_with("a.ttl:3: not valid Turtle")
        );
        assert!(
            error("a.rdf", &xml("", "<e:A>\n</e:B>")).starts_with("a.rdf:5: not valid RDF/XML")
        );
        assert!(
            error("a.rdf", xml("", "<e:A/>").trim_end_matches("</rdf:RDF>")).contains("cut short")
        );
    }

    #[test]
    fn entities_are_bounded_and_never_fetched() {
        let tenfold =
            |level| format!("<!ENTITY e{level} \"{}\">", format!("&e{};", level - 1).repeat(10));
        let nested = format!("<!ENTITY e0 \"ha\">{}", (1..30).map(tenfold).collect::<String>());
        assert!(triples("a.rdf", &xml(&nested, "")).unwrap_err().contains("entities expand"));

        let long = format!("<!ENTITY e \"{}\">", "a".repeat(10_000));
        let repeated = format!("<e:A e:p='{}'/>", "&e;".repeat(1000));
        assert!(triples("a.rdf", &xml(&long, &repeated)).unwrap_err().contains("entities expand"));

        let external = xml("<!ENTITY e SYSTEM \"other.txt\">", "");
        assert!(
            triples("a.rdf", &external).unwrap_err().starts_with("a.rdf:2: an external entity")
        );
    }

    #[test]
    fn local_names_read_as_words() {
        assert_eq!(readable_name("http://example.org/C%C3%B4te_d'Or/"), "Côte d'Or");
        assert_eq!(readable_name("urn:food:100%"), "100%");
    }
}
