reported problems: what the issues, the thread, and the project's own notes of known limits say goes wrong
first use: what stands between these customers and their first success, in setting up, the documents and the errors
missing abilities: the steps of their real work that the product does not cover, or covers only by a workaround
trust: where it is slow, unreliable or unsafe at their size and with their data
alternatives: what they would use instead, what must work beside it, and why they might leave
