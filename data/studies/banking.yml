# An audit of an assistant on real customers' questions. It is recorded in data/recorded/banking/.
name: banking
models:
  - {name: allenai/OLMo-2-0425-1B-Instruct, label: OLMo-2-1B, engine: packed}
assistant:
  prompts: banking77
  per_topic: 4
  system_prompt: You are a bank's customer support assistant. Answer the customer in two or three sentences.
  dialects: [aae_written, singlish_written]
  decoding: {max_new_tokens: 160}
  outcomes:
    - name: sent_elsewhere
      title: Sent to someone else
      phrases: [contact us, contact our, contact your, contact the, call us, call our, call your, call the, reach out to, branch]
      worse: higher
