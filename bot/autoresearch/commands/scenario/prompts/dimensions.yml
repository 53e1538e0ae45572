normal use: the main paths, and the ordinary variations on them
validation: input that is missing, empty, malformed, or just at or past a limit
permissions: the wrong person, role or tenant; rights that change part of the way through
concurrency: two actors at once, double submission, events that arrive late or out of order
state: steps taken in the wrong state or skipped; things that expire, go stale or are deleted
scale: none, one and very many; large payloads, bursts, paging and quotas
failure: a timeout, a crash or a full disk at each step, and work left half done
security: someone who means harm, through injection, replay, guessing or leaks
integration: other systems that are slow, change their contract, or disagree with this one
data: encodings, time zones, rounding, nulls, and records from older versions
usability: confusion, mistakes, accessibility, and messages that mislead
recovery: retrying, resuming, undoing and restoring after something has gone wrong
