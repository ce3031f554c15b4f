# For LiteLLM's config.yaml: every completion asks Hearthgate first, as the action llm.completion.
model_list:
  - model_name: small
    litellm_params: { model: openai/qwen3:4b, api_base: "http://127.0.0.1:11434/v1", api_key: none }
  - model_name: large
    litellm_params: { model: openai/qwen3:32b, api_base: "http://127.0.0.1:11434/v1", api_key: none }

guardrails:
  - guardrail_name: hearthgate
    litellm_params:
      guardrail: generic_guardrail_api
      mode: [pre_call, post_call] # Both: the first asks, the second reports.
      default_on: true # Without it, each client must opt in.
      api_base: http://127.0.0.1:8470/v1/litellm
      api_key: os.environ/HEARTHGATE_TOKEN
