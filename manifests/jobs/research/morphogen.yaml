executors:
  main:
    model: ollama/qwen3 # or openai/ID, or anthropic/ID
    price: {input: 3, output: 15} # placeholders: put your model's dollars for a million tokens here
mcp:
  notes:
    command: [npx, --yes, "@modelcontextprotocol/server-filesystem@2026.8.31", notes]
    tools: {list_directory: {effect: read}, read_text_file: {effect: read}}
