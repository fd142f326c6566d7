//! Builds small files in the binary formats and encodings.

// Each test file uses its own part of this module.
#![allow(dead_code)]

use std::io::{Cursor, Write};

pub type Parts = Vec<(&'static str, String)>;

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn zip(parts: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(content.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A Word document with this title property and this content of `w:body`.
pub fn docx_parts(title: &str, body: &str) -> Parts {
    vec![
        ("word/document.xml", format!("<w:document><w:body>{body}</w:body></w:document>")),
        ("docProps/core.xml", format!("<cp:core><dc:title>{title}</dc:title></cp:core>")),
    ]
}

/// A workbook of one sheet. A cell `=7` is a number, `@7` a date, and `%7` a number shown as `000`.
pub fn xlsx_parts(rows: &[&[&str]]) -> Parts {
    let mut sheet = String::new();
    for (number, row) in (1..).zip(rows) {
        sheet += &format!("<row r='{number}'>");
        for (column, cell) in ('A'..).zip(*row) {
            let content = match cell.chars().next().and_then(|mark| "=@%".find(mark)) {
                Some(style) => format!("s='{style}'><v>{}</v>", &cell[1..]),
                None => format!("t='inlineStr'><is><t>{cell}</t></is>"),
            };
            sheet += &format!("<c r='{column}{number}' {content}</c>");
        }
        sheet += "</row>";
    }
    let relation = |kind: &str, target: &str| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(
            "<Relationships><Relationship Id='r1' Type='{kind}' Target='{target}'/></Relationships>"
        )
    };
    let workbook =
        "<workbook><sheets><sheet name='Books' sheetId='1' r:id='r1'/></sheets></workbook>";
    let styles = "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='000'/></numFmts><cellXfs>\
                  <xf numFmtId='0'/><xf numFmtId='14'/><xf numFmtId='164'/></cellXfs></styleSheet>";
    vec![
        (
            "xl/worksheets/sheet1.xml",
            format!("<worksheet><sheetData>{sheet}</sheetData></worksheet>"),
        ),
        ("xl/workbook.xml", workbook.into()),
        ("xl/styles.xml", styles.into()),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
    ]
}

/// The content stream of a page with these lines.
pub fn page(lines: &[&str]) -> String {
    let lines: String = lines.iter().map(|line| format!("({line}) Tj 0 -14 Td ")).collect();
    format!("BT /F 12 Tf 72 700 Td {lines}ET")
}

/// A PDF with these content streams as its pages. `/Self Do` draws the first stream again.
pub fn pdf(title: &str, pages: &[String]) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let resources = "/Resources << /XObject << /Self 5 0 R >> \
                     /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>";
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!(
            "<< /Type /Pages /Kids [{kids}] /Count {} /MediaBox [0 0 612 792] {resources} >>",
            pages.len()
        ),
        format!("<< /Title ({title}) >>"),
    ];
    for content in pages {
        objects
            .push(format!("<< /Type /Page /Parent 2 0 R /Contents {} 0 R >>", objects.len() + 2));
        objects.push(format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()));
    }
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    file += &format!("xref\n0 {size}\n0000000000 65535 f \n{table}");
    file += &format!(
        "trailer\n<< /Size {size} /Root 1 0 R /Info 3 0 R >>\nstartxref\n{start}\n%%EOF\n"
    );
    file.into_bytes()
}
