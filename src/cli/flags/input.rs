//! The flags that say how to read documents and queries.

use porul::source::{Encoding, Format, Options, TopicField, TopicOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading documents")]
pub struct SourceArgs {
    /// The format of the inputs, where the extension does not tell
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The encoding of text that is not UTF-8, such as windows-1252 or utf-16le
    #[arg(long, value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The field that holds the id [default: _id, id, docid or docno]
    #[arg(long, value_name = "FIELD")]
    id_field: Option<String>,
    /// The field that holds the title [default: title, headline or name]
    #[arg(long, value_name = "FIELD")]
    title_field: Option<String>,
    /// The fields to search [default: text, body, contents, abstract and description, or else all]
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',', alias = "text-fields")]
    text_field: Vec<String>,
    /// Names for the columns of a table that has no header
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    columns: Vec<String>,
}

impl SourceArgs {
    pub fn options(&self) -> Options {
        Options {
            format: self.format,
            encoding: self.encoding,
            id_field: self.id_field.clone(),
            title_field: self.title_field.clone(),
            text_fields: self.text_field.clone(),
            columns: self.columns.clone(),
            ..Options::default()
        }
    }
}

#[derive(clap::Args)]
pub struct TopicArgs {
    /// The parts of a TREC topic that make its query [default: title]
    #[arg(long, value_name = "PART,...", value_delimiter = ',', ignore_case = true)]
    #[arg(alias = "topic-fields")]
    topic_field: Vec<TopicField>,
    /// Number the queries 1, 2, 3... in file order, as Cranfield's judgments do
    #[arg(long)]
    number_queries: bool,
    /// The encoding of a file of queries that is not UTF-8
    #[arg(long, value_name = "ENCODING", value_parser = encoding)]
    query_encoding: Option<&'static Encoding>,
}

impl TopicArgs {
    pub fn options(&self) -> TopicOptions {
        TopicOptions {
            fields: self.topic_field.clone(),
            numbered: self.number_queries,
            encoding: self.query_encoding,
        }
    }
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    let found = Encoding::for_label_no_replacement(label.as_bytes());
    found.ok_or("unknown encoding; examples are windows-1252, latin1, utf-16le and shift_jis")
}
