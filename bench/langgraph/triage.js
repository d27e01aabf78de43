// Usage: node triage.js LABELS STATE
//
// Triages one state, and prints the result.
import { triage } from "./graphs.js";

const run = triage(JSON.parse(process.argv[2]));
console.log(JSON.stringify(await run(JSON.parse(process.argv[3]))));
