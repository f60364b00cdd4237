"""The official MCP client, driven over standard input and output.

It connects to an address, or starts a command. It prints the tools on one line,
and then answers each line of ["tool", {arguments}] with one of its own.
"""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


def connect(server: str) -> Client:
    settings = {key: os.environ[key] for key in ("STANDCALL_URL", "STANDCALL_TOKEN")}
    if not server.startswith("http"):
        command = StdioServerParameters(command=server, args=["mcp"], env=settings)
        return Client(command, mode="legacy")
    headers = {"Authorization": f"Bearer {settings['STANDCALL_TOKEN']}"}
    http = httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False)
    return Client(streamable_http_client(server, http_client=http))


async def main() -> None:
    async with connect(sys.argv[1]) as client:
        tools = (await client.list_tools()).tools
        listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
        print(json.dumps(listed), flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            result = await client.call_tool(*json.loads(line))
            print(json.dumps([result.is_error, result.structured_content]), flush=True)


asyncio.run(main())
