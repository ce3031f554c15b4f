"""A host of the official Python SDK: `host.py MODE COMMAND...`. It makes a call for each line of its input."""

import json
import os
import sys

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp_types import ElicitResult


async def answer(_context, _question):
    return ElicitResult(action="accept", content={"list": "shopping"})


async def main(mode, command, *words):
    server = stdio_client(StdioServerParameters(command=command, args=list(words), env=dict(os.environ)))
    async with Client(server, mode=mode, elicitation_callback=answer) as client:
        print(json.dumps(client.protocol_version), flush=True)
        while line := await anyio.to_thread.run_sync(sys.stdin.readline):
            result = await client.call_tool(*json.loads(line))
            print(json.dumps({"text": result.content[0].text, "isError": result.is_error}), flush=True)


anyio.run(main, *sys.argv[1:])
