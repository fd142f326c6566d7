// Indexes the sample in a scratch folder, and serves it with the binary that $PORUL names.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const ROOT = resolve(import.meta.dirname, "../..");
const PORUL = process.env.PORUL ?? join(ROOT, "target/debug/porul");

const SAMPLE = [
  ["corpora/sample/corpus.jsonl", "corpora/lodging/stays.jsonl", "tests/browser/awkward.jsonl"],
  ["corpora/exploring/reviews.jsonl", "--ontology", "corpora/exploring/devices.ttl"],
  ["--ontology", "corpora/sample/ontology.csv", "--ontology", "corpora/lodging/vocabulary.csv"],
  ["--themes", "corpora/sample/themes.csv"],
].flat();

/** @param {string[]} flags */
export async function serveSample(flags = []) {
  const folder = mkdtempSync(join(tmpdir(), "porul-"));
  execFileSync(PORUL, ["index", "--index", folder, ...SAMPLE], { cwd: ROOT, stdio: "pipe" });
  const server = spawn(PORUL, ["serve", "--index", folder, "--port", "0", ...flags]);
  const messages = createInterface(server.stderr);
  const [greeting] = await once(messages, "line");
  messages.on("line", console.error);
  const url = /http:\S+/.exec(greeting)?.[0];
  if (!url) throw new Error(greeting);
  const stop = async () => {
    if (server.kill()) await once(server, "exit");
    rmSync(folder, { recursive: true, force: true });
  };
  return { url, stop };
}
