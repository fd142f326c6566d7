//! A hierarchy as an outline, and a refinement as a picture.

use quick_xml::escape::escape;
use unicode_width::UnicodeWidthStr;

use super::{Link, Refinement};

/// In pixels.
const ROW: usize = 28;
const LETTER: usize = 8;
const GAP: usize = 70;
const MARGIN: usize = 20;
const STYLE: &str = "text{font:13px monospace}.heading{font-weight:bold}path{fill:none;stroke:#888}\
                     rect{fill:#f3f3f3;stroke:#888}.new{fill:#ffe9a8;stroke:#a66f00}.page{fill:#fff;stroke:none}";

/// One line of an outline.
pub struct Branch {
    /// The place of its class.
    pub class: usize,
    /// From 0 at the root.
    pub depth: usize,
    /// Whether the class came earlier, under another parent. What is below it is listed only there.
    pub is_repeat: bool,
}

/// The classes from the root down, with the children of each in alphabetical order.
pub fn outline(names: &[String], links: &[Link]) -> Vec<Branch> {
    let mut children = vec![Vec::new(); names.len()];
    links.iter().for_each(|&(child, parent)| children[parent].push(child));
    let (mut branches, mut seen, mut stack) = (Vec::new(), vec![false; names.len()], vec![(0, 0)]);
    while let Some((class, depth)) = stack.pop() {
        branches.push(Branch {
            class,
            depth,
            is_repeat: std::mem::replace(&mut seen[class], true),
        });
        children[class].sort_by_key(|&child| &names[child]);
        stack.extend(children[class].drain(..).rev().map(|child| (child, depth + 1)));
    }
    branches
}

impl Refinement<'_> {
    /// The hierarchy before and after as an SVG picture, with the new classes marked.
    pub fn to_svg(&self) -> String {
        let (mut body, mut width, mut top) = (String::new(), 0, MARGIN);
        for (heading, links) in [("Before", self.before()), ("After", &self.after)] {
            body += &format!(
                "<text class=\"heading\" x=\"{MARGIN}\" y=\"{}\">{heading}</text>\n",
                top + ROW / 2
            );
            let (right, bottom) = self.draw(links, top + ROW, &mut body);
            (width, top) = (width.max(right), bottom + MARGIN);
        }
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{top}\" viewBox=\"0 0 {width} {top}\">\n\
             <style>{STYLE}</style>\n<rect class=\"page\" width=\"{width}\" height=\"{top}\"/>\n{body}</svg>\n"
        )
    }

    /// Lays classes out left to right by their longest path, each on a row of its own in the order
    /// of the outline. Returns the right and bottom edges.
    fn draw(&self, links: &[Link], top: usize, svg: &mut String) -> (usize, usize) {
        let firsts = outline(&self.names, links).into_iter().filter(|branch| !branch.is_repeat);
        let classes: Vec<_> = firsts.map(|branch| branch.class).collect();
        let width = |class: usize| (self.names[class].width() + 2) * LETTER;
        let (mut x, mut y) = (vec![MARGIN; self.names.len()], vec![0; self.names.len()]);
        classes.iter().enumerate().for_each(|(row, &class)| y[class] = top + row * ROW);
        // Links are listed parents first, but for the one that may join the root to its only child.
        for &(child, parent) in links.iter().chain(links) {
            x[child] = x[child].max(x[parent] + GAP);
        }
        for &(child, parent) in links {
            let (stem, middle) = (x[parent] + LETTER, ROW / 2 - 3);
            let (from, to) = (y[parent] + middle, y[child] + middle);
            *svg += &format!("<path d=\"M{stem} {from}Q{stem} {to} {} {to}\"/>\n", x[child]);
        }
        for &class in &classes {
            let style = if self.is_new(class) { r#" class="new""# } else { "" };
            let name = escape(self.names[class].replace(char::is_control, " "));
            let (x, y, width, height) = (x[class], y[class], width(class), ROW - 6);
            *svg += &format!(
                r#"<rect{style} x="{x}" y="{y}" width="{width}" height="{height}" rx="4"/>"#
            );
            *svg += &format!("<text x=\"{}\" y=\"{}\">{name}</text>\n", x + LETTER, y + 15);
        }
        let right = classes.iter().map(|&class| x[class] + width(class)).max().unwrap_or(0);
        (right + MARGIN, top + classes.len() * ROW)
    }
}
