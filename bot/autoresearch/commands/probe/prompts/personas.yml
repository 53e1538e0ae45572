domain: an expert in the field, who knows the rules, terms and regulations that go without saying there
user: the person who will use it, who asks what they see, what they expect, and how they undo a mistake
sceptic: who doubts each premise, and asks what the vague words mean and how anyone would know that it works
edge cases: who tries the empty, the huge, the repeated, the simultaneous and the half finished
operations: who must deploy it, migrate the old data, watch it, and roll it back at night
security: who asks who may do this, what it exposes, and how it could be abused
contradictions: who holds each statement against the others, and against what the code does today
scope: who asks what is left out, what is the least that would do, and what else it drags in
