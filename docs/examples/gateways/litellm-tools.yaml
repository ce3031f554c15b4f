# For LiteLLM's config.yaml: its guardrails never see a tool's arguments, so the proxy stands in between.
# Start LiteLLM with LITELLM_ENABLE_MCP_STDIO=true and LITELLM_MCP_STDIO_EXTRA_COMMANDS=hearthgate.
mcp_servers:
  shop:
    transport: stdio
    command: hearthgate
    args: [mcp-proxy, --url, "http://127.0.0.1:8470", --name, shop, --, node, /srv/shop/server.mjs]
    env: { HEARTHGATE_TOKEN: os.environ/HEARTHGATE_TOKEN }
