"""Makes each request of the second argument to the server that the first names, and prints the results."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters


async def main(command: str, requests: str) -> None:
    async with Client(StdioServerParameters(command=command)) as client:
        methods = {
            "tools/list": client.list_tools,
            "tools/call": client.call_tool,
            "resources/list": client.list_resources,
            "resources/read": client.read_resource,
            "prompts/list": client.list_prompts,
            "prompts/get": client.get_prompt,
        }
        results = [await methods[method](**params) for method, params in json.loads(requests)]
    print(json.dumps([result.model_dump(mode="json", by_alias=True) for result in results]))


asyncio.run(main(*sys.argv[1:]))
