actions:
  mcp.files.read_text_file:
    tier: 0
    params:
      path: { under: /srv/notes, required: true }
      head: { type: integer }
      tail: { type: integer }
  mcp.files.write_file:
    tier: 3
    params:
      path: { under: /srv/notes, required: true }
      content: { max_length: 10000, required: true }
  mcp.files.move_file:
    tier: 1
    dry_run: false
    undo:
      action: mcp.files.move_file
      params: { source: { param: destination }, destination: { param: source } }
    params:
      source: { under: /srv/notes, required: true }
      destination: { under: /srv/notes, required: true }
