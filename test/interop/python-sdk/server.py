"""A notes server of the official Python SDK. It appends what it does to the file that it is given."""

import sys

from mcp.server.mcpserver import Context, MCPServer
from mcp_types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult

server = MCPServer("notes")


def note(text: str) -> str:
    with open(sys.argv[1], "a") as journal:
        print(text, file=journal)
    return text


@server.tool()
def create_note(title: str) -> str:
    return note(f"created {title}")


@server.tool()
def file_note(title: str, context: Context) -> str | InputRequiredResult:
    if context.request_state != "asked":
        schema = {"type": "object", "properties": {"list": {"type": "string"}}}
        question = ElicitRequest(params=ElicitRequestFormParams(message="Which list?", requested_schema=schema))
        return InputRequiredResult(input_requests={"where": question}, request_state="asked")
    return note(f"filed {title} under {context.input_responses['where'].content['list']}")


@server.tool()
def delete_note(title: str) -> str:
    return note(f"deleted {title}")


server.run()
