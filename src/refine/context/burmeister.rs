//! Burmeister's `.cxt` files: `B`, a line that may hold a name, the two counts, the objects, the
//! attributes, and rows of `X` and `.`.

use super::Context;
use crate::source::Fault;

pub(super) fn read(text: &str) -> Result<Context, Fault> {
    let numbered = (1u64..).zip(text.lines().map(str::trim));
    let lines: Vec<_> = numbered.filter(|(_, line)| !line.is_empty()).collect();
    if lines.first().is_none_or(|(_, first)| !first.eq_ignore_ascii_case("B")) {
        return Err(Fault::malformed(1, "a Burmeister file starts with the line `B`"));
    }
    // The name may be a number too, so the counts are those that explain the file's length.
    let count = |at: usize| Some(lines.get(at)?.1.parse::<u32>().ok()? as usize);
    let readings = [1, 2].map(|at| Some((count(at)?, count(at + 1)?, &lines[at + 2..])));
    let (objects, attributes, body) = (readings.into_iter().flatten())
        .min_by_key(|&(objects, attributes, body)| length(objects, attributes) != body.len())
        .ok_or(Fault::malformed(3, "expected the number of objects, then that of attributes"))?;
    let (needed, found) = (length(objects, attributes), body.len());
    if needed != found {
        let message = format!(
            "{objects} objects and {attributes} attributes need {needed} lines of names and crosses, \
             but there are {found}"
        );
        return Err(Fault::malformed(body.last().map(|&(line, _)| line), message));
    }
    let row = |&(line, marks): &(u64, &str)| {
        if marks.len() != attributes || marks.contains(|mark| !matches!(mark, 'X' | 'x' | '.')) {
            let message = format!("expected {attributes} marks, each `X` or `.`");
            return Err(Fault::malformed(line, message));
        }
        Ok(marks.match_indices(['X', 'x']).map(|(place, _)| place).collect())
    };
    let mut rows = body[objects + attributes..].iter().map(row).collect::<Result<Vec<_>, _>>()?;
    rows.resize_with(objects, Vec::new);
    let names = |lines: &[(u64, &str)]| lines.iter().map(|&(_, name)| name.to_owned()).collect();
    Ok(Context {
        objects: names(&body[..objects]),
        attributes: names(&body[objects..][..attributes]),
        rows,
    })
}

/// The lines that follow the counts. Without attributes, the rows are empty lines.
fn length(objects: usize, attributes: usize) -> usize {
    objects + attributes + if attributes == 0 { 0 } else { objects }
}
