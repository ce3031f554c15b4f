# For the home's policies/ folder, to go with the two LiteLLM configs.
actions:
  llm.completion:
    tier: 2
    undo: not_needed
    dry_run: false
    params: { model: { enum: [small], required: true } }
    caps: [{ count: 500, per: day }]
  mcp.shop.get_weather:
    tier: 0
    params: { city: { max_length: 80 } }
  mcp.shop.send_payment: &payment
    tier: 3
    money: true
    cost: amount_eur
    budgets: [spending]
    params:
      amount_eur: { min: 0, max: 500, required: true }
      payee: { max_length: 80 }
  mcp.shop.buy_voucher: *payment

budgets:
  # One limit for both tools together.
  spending: { caps: [{ amount: 800, per: month }] }
