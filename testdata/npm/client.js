// node client.js CALLS COMMAND [ARGUMENT...]
//
// Starts a server, makes the calls (a JSON list of {name, arguments}) at once
// with the official client, and prints {tools, results}.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [callsJSON, command, ...args] = process.argv.slice(2);

/** @type {{name: string, arguments?: Record<string, unknown>}[]} */
const calls = JSON.parse(callsJSON);

const client = new Client({ name: "morphogen-test", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));
try {
  // Once it has the list, the client checks each result against its outputSchema.
  const { tools } = await client.listTools();
  const results = await Promise.all(calls.map((call) => client.callTool(call)));
  console.log(JSON.stringify({ tools, results }));
} finally {
  await client.close();
}
