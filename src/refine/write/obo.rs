//! The original lines but for the links that go, then more stanzas, which OBO merges by their ids.

use super::{Changes, Input, Refinement};

const PREFIX: &str = "REFINED:";

pub(super) fn write(refinement: &Refinement, inputs: &[Input]) -> String {
    let (Changes { removed, added }, ontology) =
        (refinement.changes(), refinement.subtree.ontology);
    let (mut text, mut term) = (String::new(), None);
    for line in inputs.iter().flat_map(|input| input.text.lines()) {
        let value =
            |tag: &str| ontology.identified(line.strip_prefix(tag)?.split_whitespace().next()?);
        if line.starts_with("id:") {
            term = value("id:");
        }
        if !term.zip(value("is_a:")).is_some_and(|link| removed.contains(&link)) {
            text.extend([line, "\n"]);
        }
    }
    for links in added.chunk_by(|a, b| a.0 == b.0) {
        let class = links[0].0;
        let id = refinement.identifier(class, PREFIX);
        text += &format!("\n[Term]\nid: {id}\n");
        if id.starts_with(PREFIX) {
            text += &format!("name: {}\n", escape(&refinement.names[class]));
        }
        for &(_, parent) in links {
            text += &format!("is_a: {}\n", refinement.identifier(parent, PREFIX));
        }
    }
    text
}

fn escape(name: &str) -> String {
    let name = name.replace(char::is_control, " ");
    name.replace('\\', "\\\\").replace('!', "\\!").replace('{', "\\{")
}
