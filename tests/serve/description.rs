//! Keeps `openapi.json` true: its parameters are the handlers', and real replies fit its schemas.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::client::{Server, target};
use crate::{collection, searches};

struct Description(Value);

impl Description {
    fn resolve<'a>(&'a self, node: &'a Value) -> &'a Value {
        node["$ref"].as_str().map_or(node, |link| self.0.pointer(&link[1..]).expect(link))
    }

    fn parameters(&self, path: &str) -> impl Iterator<Item = &Value> {
        items(&self.0["paths"][path]["get"]["parameters"]).map(|parameter| self.resolve(parameter))
    }

    /// The path with its parameters' examples, and this one added.
    fn example(&self, path: &str, extra: Option<(&str, &str)>) -> String {
        let examples = self
            .parameters(path)
            .filter_map(|parameter| parameter["name"].as_str().zip(parameter["example"].as_str()));
        target(path, &examples.chain(extra).collect::<Vec<_>>())
    }

    /// Stricter than JSON Schema, in that a key which the schema does not name is a fault.
    fn check(&self, schema: &Value, value: &Value, at: &str) {
        let schema = self.resolve(schema);
        if schema == true {
            return;
        }
        let is_of = |name: &Value| match name.as_str() {
            Some("null") => value.is_null(),
            Some("boolean") => value.is_boolean(),
            Some("integer") => value.is_u64(),
            Some("number") => value.is_number(),
            Some("string") => value.is_string(),
            Some("array") => value.is_array(),
            Some("object") => value.is_object(),
            _ => false,
        };
        assert!(
            items(&schema["type"]).chain([&schema["type"]]).any(is_of),
            "{at} is {value}, not a {}",
            schema["type"]
        );
        assert!(
            schema["enum"].as_array().is_none_or(|names| names.contains(value)),
            "{at}: openapi.json does not list {value}"
        );
        for key in items(&schema["required"]) {
            assert!(value.get(key.as_str().unwrap()).is_some(), "{at} lacks {key}");
        }
        items(value).for_each(|item| self.check(&schema["items"], item, at));
        for (key, value) in value.as_object().into_iter().flatten() {
            match schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]) {
                Value::Null => panic!("openapi.json does not describe {at}.{key}"),
                schema => self.check(schema, value, &format!("{at}.{key}")),
            }
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[test]
fn replies_fit_their_schemas() {
    let sandbox = collection();
    let server = Server::start(&sandbox, &[]);
    let description = Description(server.json("/openapi.json"));
    let paths = description.0["paths"].as_object().unwrap();
    let examples = paths.keys().map(|path| description.example(path, None));
    let others = [
        "/api/document?id=raptors&senses",
        "/api/document?id=ta-bank&senses",
        "/api/lookup?word=pet",
    ]
    .map(String::from);
    for target in examples.chain(searches().map(|(target, _)| target)).chain(others) {
        let response = &paths[target.split('?').next().unwrap()]["get"]["responses"]["200"];
        description.check(
            &response["content"]["application/json"]["schema"],
            &server.json(&target),
            &target,
        );
    }
    let failure = &description.0["components"]["responses"]["Failure"]["content"]["application/json"]
        ["schema"];
    description.check(failure, &server.get("/api/search").json(), "a failure");
}

#[test]
fn parameters_and_their_ranges_are_the_handlers_own() {
    let sandbox = collection();
    let server = Server::start(&sandbox, &[]);
    let description = Description(server.json("/openapi.json"));
    for path in
        description.0["paths"].as_object().unwrap().keys().filter(|path| *path != "/api/health")
    {
        let send = |name, value: &str| server.get(&description.example(path, Some((name, value))));
        let refusal = send("unheard-of", "1").error(400);
        let taken: BTreeSet<_> = refusal
            .split_once(" takes ")
            .unwrap()
            .1
            .split(", ")
            .filter(|name| *name != "none")
            .collect();
        assert_eq!(
            taken,
            description
                .parameters(path)
                .filter_map(|parameter| parameter["name"].as_str())
                .collect(),
            "{path}"
        );
        for parameter in description.parameters(path) {
            if let Some((name, most)) =
                parameter["name"].as_str().zip(parameter["schema"]["maximum"].as_u64())
            {
                assert_eq!(send(name, &most.to_string()).status, 200, "{path} {name}");
                assert!(send(name, &(most + 1).to_string()).error(400).contains(name));
            }
        }
    }
}

#[test]
fn every_flag_of_search_is_a_parameter() {
    let sandbox = collection();
    let description = Description(Server::start(&sandbox, &[]).json("/openapi.json"));
    // These say where to read and how to print, or are fixed when the server starts.
    let exempt = ["index", "json", "help", "encoder"];
    for command in ["search", "similar"] {
        let help = sandbox.ok(&[command, "-h"]);
        let flags = help
            .lines()
            .filter(|line| line.starts_with("  -") || line.starts_with("      --"))
            .filter_map(|line| line.split_once("--"));
        let names: Vec<_> = flags
            .filter_map(|(_, rest)| rest.split([' ', '[']).next())
            .filter(|name| !exempt.contains(name))
            .collect();
        assert!(names.contains(&"limit"));
        for name in names {
            let path = format!("/api/{command}");
            assert!(
                description
                    .parameters(&path)
                    .any(|parameter| parameter["name"] == name.replace('-', "_")),
                "{path} lacks {name}"
            );
        }
    }
}
