// Lists and calls tools on the server named by the first argument, and prints what came back.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "tester", version: "1" });
await client.connect(new StdioClientTransport({ command: process.argv[2] }));
const seen = {
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  screenshot: await client.callTool({ name: "take_screenshot", arguments: { width: 64 } }),
  unknown: await client.callTool({ name: "no_such_tool" }),
};
await client.close();
console.log(JSON.stringify(seen));
