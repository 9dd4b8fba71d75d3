// Makes each request of the second argument to the server that the first names, and prints the results.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, requests] = process.argv.slice(2);
const client = new Client({ name: "typescript", version: "1" });
await client.connect(new StdioClientTransport({ command }));
const methods = {
  "tools/list": client.listTools,
  "tools/call": client.callTool,
  "resources/list": client.listResources,
  "resources/read": client.readResource,
  "prompts/list": client.listPrompts,
  "prompts/get": client.getPrompt,
};
const results = [];
for (const [method, params] of JSON.parse(requests)) {
  results.push(await methods[method].call(client, params));
}
await client.close();
console.log(JSON.stringify(results));
