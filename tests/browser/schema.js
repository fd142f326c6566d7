// Sends requests that Schemathesis makes up from the API's description, and checks each reply against it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { serveSample } from "./server.js";

const CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance";

const { url, stop } = await serveSample();
const flags = ["--checks", CHECKS, "--seed", "1", "--max-examples", "50", "--phases", "examples,coverage,fuzzing"];
try {
  const run = spawn("schemathesis", ["run", `${url}/openapi.json`, ...flags], { stdio: "inherit" });
  [process.exitCode] = await once(run, "exit");
} finally {
  await stop();
}
