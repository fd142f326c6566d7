//! Compiles Princeton's database files (see `wndb(5)` and `senseidx(5)`) into the WordNet table.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Error, Workspace, read};
use crate::lexicon::table::{self, Writer};
use crate::lexicon::wordnet::{LEMMA_BITS, SATELLITE, SenseRow, SynsetRow, TARGET_BITS};
use crate::lexicon::{Case, Dictionary, Lexicon, Pointer, Pos};

const FILES: [&str; 4] = ["noun", "verb", "adj", "adv"];

/// A part of speech and an offset.
type Address = (Pos, u32);

/// A line of a `data` file.
struct Synset {
    address: Address,
    supersense: u8,
    is_satellite: bool,
    words: Vec<String>,
    pointers: Vec<(Pointer, Address)>,
    frames: BTreeSet<u8>,
    gloss: String,
}

/// A line of `index.sense`. The fields are in the order that the table sorts by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Sense {
    lemma: String,
    pos: Pos,
    number: u32,
    offset: u32,
    lex_id: u8,
    count: u16,
    key: String,
}

/// Builds the table from `corpora/wordnet`.
pub fn compile(workspace: &Workspace) -> Result<Vec<u8>, Error> {
    let folder = workspace.corpora.join("wordnet");
    let (mut synsets, mut exceptions) = (Vec::new(), Vec::new());
    for (pos, name) in Pos::ALL.into_iter().zip(FILES) {
        synsets.extend(parse(&folder.join(format!("data.{name}")), parse_synset)?);
        exceptions.extend(parse(&folder.join(format!("{name}.exc")), |line| {
            let (form, bases) = line.split_once(' ')?;
            Some((form.to_owned(), pos, bases.to_owned()))
        })?);
    }
    let index = folder.join("index.sense");
    let mut senses = parse(&index, parse_sense)?;
    senses.sort();

    let ids: BTreeMap<_, _> = synsets.iter().map(|s| s.address).zip(0..).collect();
    let mut table = Writer::default();
    write_entries(&mut table, &senses, &exceptions);
    write_senses(&mut table, &senses, &synsets, &ids);
    write_synsets(&mut table, &synsets, &ids);
    table.array(&[xxhash_rust::xxh3::xxh3_64(&table.0)]);

    // Keys are spelled from their parts rather than stored, so check every one.
    let lexicon = Lexicon::open(table::leak(&table.0));
    let compiled = lexicon.entries().flat_map(|entry| entry.senses());
    match senses.iter().zip(compiled).find(|(a, b)| a.key != b.key()) {
        Some((sense, _)) => Err(Error::malformed(&index, &sense.key)),
        None => Ok(table.0),
    }
}

/// Parses every line but those of the licence, which are indented.
fn parse<T>(path: &Path, parse_line: impl Fn(&str) -> Option<T>) -> Result<Vec<T>, Error> {
    (read(path)?.lines())
        .filter(|line| !line.starts_with(' '))
        .map(|line| parse_line(line).ok_or_else(|| Error::malformed(path, line)))
        .collect()
}

fn parse_synset(line: &str) -> Option<Synset> {
    let (head, gloss) = line.split_once('|')?;
    let mut fields = head.split_whitespace();
    let offset = fields.next()?.parse().ok()?;
    let supersense = fields.next()?.parse().ok()?;
    let letter = fields.next()?.parse().ok()?;
    let (mut words, mut pointers) = (Vec::new(), Vec::new());
    for _ in 0..u8::from_str_radix(fields.next()?, 16).ok()? {
        let (word, _lex_id) = (fields.next()?, fields.next()?);
        // An adjective may end in a syntactic marker, such as `(p)`.
        words.push(word.split('(').next()?.replace('_', " "));
    }
    for _ in 0..fields.next()?.parse::<u16>().ok()? {
        let pointer = Pointer::from_symbol(fields.next()?)?;
        let target = fields.next()?.parse().ok()?;
        let (pos, _words) = (fields.next()?.parse().ok()?, fields.next()?);
        pointers.push((pointer, (Pos::from_letter(pos)?, target)));
    }
    let frames = fields.skip(2).step_by(3).map(|frame| frame.parse().ok());
    Some(Synset {
        address: (Pos::from_letter(letter)?, offset),
        supersense,
        is_satellite: letter == 's',
        words,
        pointers,
        frames: frames.collect::<Option<_>>()?,
        gloss: gloss.trim().to_owned(),
    })
}

fn parse_sense(line: &str) -> Option<Sense> {
    let [key, offset, number, count] = line.split(' ').collect::<Vec<_>>().try_into().ok()?;
    let (lemma, code) = key.split_once('%')?;
    let mut code = code.split(':');
    let kind: usize = code.next()?.parse().ok()?;
    Some(Sense {
        lemma: lemma.to_owned(),
        pos: Pos::from_letter(" nvars".chars().nth(kind)?)?,
        number: number.parse().ok()?,
        offset: offset.parse().ok()?,
        lex_id: code.nth(1)?.parse().ok()?,
        count: count.parse().ok()?,
        key: key.to_owned(),
    })
}

/// Where each group starts, and where the last one ends.
fn starts<T>(groups: &[&[T]]) -> Vec<u32> {
    let mut starts = vec![0];
    for group in groups {
        starts.push(starts[starts.len() - 1] + group.len() as u32);
    }
    starts
}

fn write_entries(table: &mut Writer, senses: &[Sense], exceptions: &[(String, Pos, String)]) {
    let entries: Vec<_> = senses.chunk_by(|a, b| a.lemma == b.lemma && a.pos == b.pos).collect();
    let lemmas: Vec<_> = entries.chunk_by(|a, b| a[0].lemma == b[0].lemma).collect();

    let mut irregular = BTreeMap::<&str, Vec<u32>>::new();
    for (form, pos, bases) in exceptions {
        let find = |base| entries.binary_search_by_key(&(base, *pos), |e| (&*e[0].lemma, e[0].pos));
        let ids = bases.split(' ').filter_map(|base| Some(find(base).ok()? as u32));
        irregular.entry(form).or_default().extend(ids);
    }
    Dictionary::write(table, &Vec::from_iter(irregular.keys()));
    table.lists::<u32>(irregular.values());
    Dictionary::write(table, &Vec::from_iter(lemmas.iter().map(|entries| &entries[0][0].lemma)));
    table.array(&starts(&lemmas));
    let owners = (0u32..).zip(&lemmas).flat_map(|(id, entries)| {
        entries.iter().map(move |entry| (entry[0].pos as u32) << LEMMA_BITS | id)
    });
    table.array(&owners.collect::<Vec<_>>());
    table.array(&starts(&entries));
}

fn write_senses(
    table: &mut Writer,
    senses: &[Sense],
    synsets: &[Synset],
    ids: &BTreeMap<Address, u32>,
) {
    let owners: Vec<_> = senses.iter().map(|s| ids[&(s.pos, s.offset)]).collect();
    let row = |(sense, &owner): (&Sense, &u32)| {
        let lemma = sense.lemma.replace('_', " ");
        let words = synsets[owner as usize].words.iter();
        let spellings = words.filter(|word| word.eq_ignore_ascii_case(&lemma));
        SenseRow {
            count: sense.count,
            lex_id: sense.lex_id,
            case: spellings.map(|word| Case::of(word) as u8).min().unwrap_or(0),
        }
    };
    table.array(&owners);
    table.array(&senses.iter().zip(&owners).map(row).collect::<Vec<_>>());
}

fn write_synsets(table: &mut Writer, synsets: &[Synset], ids: &BTreeMap<Address, u32>) {
    let frames: BTreeSet<_> = synsets.iter().map(|synset| &synset.frames).collect();
    let classes: BTreeMap<_, _> = frames.into_iter().zip(0..).collect();
    let row = |synset: &Synset| SynsetRow {
        pos: synset.address.0 as u8,
        supersense: synset.supersense,
        frames: if synset.is_satellite { SATELLITE } else { classes[&synset.frames] },
    };
    let mut relations = vec![BTreeSet::new(); synsets.len()];
    for (source, synset) in (0u32..).zip(synsets) {
        for (pointer, target) in &synset.pointers {
            let target = ids[target];
            if source != target {
                relations[source as usize].insert((*pointer as u32) << TARGET_BITS | target);
                relations[target as usize]
                    .insert((pointer.inverse() as u32) << TARGET_BITS | source);
            }
        }
    }
    table.array(&synsets.iter().map(|s| s.address.1).collect::<Vec<_>>());
    table.array(&synsets.iter().map(row).collect::<Vec<_>>());
    table.lists::<u8>(synsets.iter().map(|s| format!("{}\t{}", s.words.join("\t"), s.gloss)));
    table.lists::<u32>(relations.into_iter().map(Vec::from_iter));
}
