"""Every limit, with its reason. Lengths are in characters.

`make docs` writes docs/limits.md from these comments, so they are worded for users.
"""

# Evidence longer than this keeps its start and end: the cause is nearly always in one of them.
OUTPUT_LENGTH = 8_000
COMMAND_LENGTH = 2_000
TEXT_LENGTH = 8_000
# The steps between a failure and its recovery are a hint for a reader, not a replay.
RECOVERY_STEPS = 20  # further steps are dropped
STEP_LENGTH = 300

# Ids, tool names, sessions and the like are indexed, and an index entry has to stay small.
NAME_LENGTH = 255  # a longer name is cut, and a longer id hashed
PATH_LENGTH = 1_000

# One request is one transaction, and other writers wait for it.
BATCH_EVENTS = 500  # a larger batch is refused whole

# No agent makes so many calls in half an hour, and sums of such counts cannot overflow.
COUNTED_CALLS = 1_000_000

# A request is parsed in memory. A full batch of events at their limits fits.
REQUEST_BYTES = 32 * 1024 * 1024  # a larger one is refused
PAGE_ITEMS = 1_000  # the highest `limit` of a list

# A lesson is never cut, as half an instruction can mislead: a longer one is refused.
LESSON_LENGTH = 5_000
TITLE_LENGTH = 200  # a title is cut
TAGS = 20  # a learning with more is refused
TAG_LENGTH = 100  # a tag is cut

# By default a recall has room for the longest lesson, and stays under the 10,000 characters above
# which Claude Code swaps a hook's text for a preview.
RECALL_BUDGET = 6_000
RECALL_BUDGET_MAX = 100_000  # a higher `budget` is refused
RECALL_LESSONS = 5
RECALL_LESSONS_MAX = 100  # a higher `limit` is refused
# Each word of a query is one more pass over the index.
QUERY_WORDS = 64  # further words are ignored

# An agent waits for its hook, so all of a hook's requests share this many seconds.
HOOK_SECONDS = 0.5  # then the event is spooled
# Of those, the server waits this long for the hook's writes. Later ones finish after the answer.
HOOK_WRITE_SECONDS = 0.25
# So many may wait in a web process's memory. The hook keeps its own copy, and sends it again.
LATE_WRITES = 1_000
# A client keeps this many lessons for an outage. Each session's start fetches them.
COPIED_LESSONS = 500
# A hook sends no more spooled events than a server stores well within that time.
HOOK_DRAIN_EVENTS = 20
# A long outage must not fill the disk. A scan finds dropped events again in the transcripts.
SPOOL_EVENTS = 10_000  # the oldest are dropped, and `doctor` counts them
# The scan after a turn runs unseen, so it must not be able to run for ever.
BACKGROUND_SCAN_SECONDS = 300
# A hook's last error is a line in the output of `selfimprove doctor`.
TROUBLE_LENGTH = 500
# The calls that an event quotes carry no time. This near a pause, they may have been made in it.
PAUSE_MARGIN_SECONDS = 3_600
# `selfimprove run` keeps this much of each end of a stream: far more than an event holds, so that
# redaction sees whole secrets.
RUN_KEPT_BYTES = 64 * 1024
# A silent server delays the exit of a failed command by at most this many seconds.
RUN_REPORT_SECONDS = 2.0

# Links are bearer secrets that end up in scrollback and chat, so they work once and then expire.
SIGN_IN_LINK_HOURS = 24
INVITATION_DAYS = 7
# Enough tries for a forgetful person, too few to guess a password.
SIGN_IN_TRIES = 10  # for one name from one address
SIGN_IN_PAUSE_MINUTES = 15

# The worker stops a task after this long, and a claim older than that belongs to a dead worker.
TASK_SECONDS = 900  # the next review takes up what was left

# A transcript's line is parsed whole, at several times its size. Longer ones are images or dumps.
LINE_BYTES = 8 * 1024 * 1024  # a longer line is skipped and named
# Every runtime gives itself away in its first records; a large stray file is not read to its end.
RECOGNITION_LINES = 100
# A compressed transcript is unpacked to disk, which a small file must not be able to fill.
UNPACKED_BYTES = 1024 * 1024 * 1024  # a larger one is skipped and named
# A file that is garbage from some point on needs no list of every line.
SKIPPED_LINES = 100
# A session that is one JSON object has to be parsed whole, which takes several times its size.
DOCUMENT_BYTES = 128 * 1024 * 1024
# The kinds of record that are named as not understood, for each runtime. The rest count as "other".
UNKNOWN_KINDS = 20
# Enough of what the agent had just done to show what a typed message is about.
CALLS_BEFORE_MESSAGE = 5
# A program says what it refuses at once, or last of all. This much of each end is read for it.
BLAMED_LENGTH = 2_000
# Of failures, and of good calls: enough to see what a guard would have stopped.
GUARD_EXAMPLES = 5
# A missing path or value may yet come, so one failure is too few to learn a guard from.
UNCERTAIN_FAILURES = 2
# An agent that finds a fix finds it within a few calls. Later ones are about something else.
FIX_WINDOW = 10
# For each repo. Every call that works is compared with each of them.
SUSPECTS = 300  # past it, the part of a call that failed longest ago is forgotten
# A suspect's latest failures are known by id, so that a hook and a scan count one once.
SUSPECT_CALLS = 200
# Each takes a request of its own, which a scan would otherwise wait for.
PROPOSALS_SENT = 40  # learned guards; the rest go with the next hook or scan
# Hashes of the parts of calls that have worked, in all repos together: about 30 MB.
PROVEN_PARTS = 1_000_000  # the oldest are forgotten
# An agent waits for a hook. More of a transcript than this is left to the scan after its turn.
HOOK_READ_BYTES = 8 * 1024 * 1024
# Counted in calls and prompts. A success later than this seldom has to do with the failure.
RECOVERY_WINDOW = 30
# Counted likewise. A call or background job that never ends must not hold a scan's cursor back.
RESULT_WINDOW = 200
# Every session loads the synced block's rules and lessons.
SYNC_BLOCK_LENGTH = 3_500
# No more of a `.env` is read, since hooks read it on every failure.
ENV_FILE_LENGTH = 256_000
# While a scan waits for a result or a recovery, it holds no text longer than this.
HELD_LENGTH = 50_000
# A scan remembers this many ended background jobs and reported events, to pass over their repeats.
REMEMBERED_JOBS = 100
REMEMBERED_EVENTS = 10_000

# A guard's field is a few commands or paths, and every machine holds a copy of it.
GUARD_FIELD_LENGTH = 1_000  # a guard with a longer one is refused
# Each `*` in a path pattern multiplies the ways in which a path has to be tried.
GUARD_WILDCARDS = 6  # a guard with more is refused
# For each session. Guards that nobody has approved must not nag.
UNAPPROVED_REMINDERS = 3
# From a server that has just answered, a hook waits this long for a changed copy of the guards.
GUARD_REFRESH_SECONDS = 2.0
# A hook sends no more of the guards' records than a server stores within its time.
GUARD_RECORDS_SENT = 100
# A session that is resumed after this long gets its reminders again.
GUARD_SESSION_DAYS = 30

# A runtime stops a hook after this many seconds. Hooks give up far sooner, unless they are stuck.
HOOK_TIMEOUT = 10
# `install`, `connect` and `doctor` wait this long for a server, as a person waits for them.
CHECK_SECONDS = 5.0
# `setup` waits this long for a new server, which first has to make its database.
FIRST_START_SECONDS = 180
# An MCP tool gives up before the runtime does, so that the agent is told why.
MCP_SECONDS = 20.0

# Half of all failures never come back. One is due for review at this many events, or sessions,
# within this many days. Patterns, skill drafts and regressions count by the same three.
DUE_EVENTS = 3
DUE_SESSIONS = 2
DUE_DAYS = 30
# A proposal is read in a list, and accepted as it stands.
PROPOSAL_LENGTH = 300  # longer advice is not proposed
# A tool error that explains itself earns a line in every briefing once it has come this often.
FREQUENT_EVENTS = 10
BRIEFING_TOOL_ERRORS = 3

# The reviewer sees this many characters from each end of a long message. The middle is a paste.
REVIEWER_MESSAGE_END = 1_000
REVIEWER_CALL_LENGTH = 160
# A model overlooks more in a longer question, and each question pays for the instructions again.
REVIEWER_BATCH_LENGTH = 48_000
# One question to the reviewer may take this long. Then its messages wait for the next run.
REVIEWER_SECONDS = 480
# Enough for some thirty sessions. It is checked before each question, and binds no run by hand.
REVIEWER_DAILY_TOKENS = 200_000
# The reviewer is shown the most related of this many rules, lessons and memory entries.
REVIEWER_KNOWN = 1_000
# One run asks about this many failures, with this many examples of each.
REVIEWER_FAILURES = 100
REVIEWER_EXAMPLES = 3
# A rule is one sentence, and all of a person's rules share a briefing.
RULE_LENGTH = 200
RULE_QUOTATIONS = 100
RULES = 1_000
# A dropped rule can be brought back for this long. Then it is erased, with its quotations.
DROPPED_RULE_DAYS = 30

# A correction holds a person's words, so it is erased if they have not said to keep it by then.
CONSENT_DAYS = 30
# How long keeping or erasing a correction can be undone. Its words stay, encrypted, for that long.
CONSENT_UNDO_MINUTES = 10
# A briefing is paid for in every session, whether it helps or not.
BRIEFING_BUDGET = 3_000
BRIEFING_LESSONS = 10
# A memory entry is one dense fact. A longer text is compressed or refused, and never cut.
MEMORY_LENGTH = 500
# A new fact is compared with every entry that its person can see.
MEMORY_ENTRIES = 5_000  # past it, a new entry is refused
BATCH_FACTS = 100  # a larger batch of extracted facts is refused whole
# A deleted entry can be brought back for this long. Then it is erased, with its history.
MEMORY_DELETED_DAYS = 30
# Fixes need the model's budget more than tidy memory does, and a small model joins only a few.
MEMORY_MODEL_CALLS = 5
MEMORY_JOINED = 6
# A lesson that no agent has been given for this long is offered for archiving.
UNUSED_DAYS = 90
# A question that can wait longer than this is better dismissed.
SNOOZE_DAYS = 366  # a longer snooze is refused

# A digest fits one Telegram message of 4,096 characters. The inbox holds the rest.
DIGEST_ITEMS = 10
DIGEST_LENGTH = 3_500
DIGEST_LINE_LENGTH = 300
# Waits double from a minute, so the last try comes about 17 hours after the first: before the
# next night's digest.
DIGEST_TRIES = 11
# A service that takes longer than this is tried again later.
SEND_SECONDS = 30
# Owners who know that the model is out need not hear it from every review.
OUTAGE_NOTICE_HOURS = 24
# A draft is read whole by whoever approves it, and then by every agent that loads it.
DRAFT_LENGTH = 20_000  # a longer one is refused, never cut

# Long enough for a small model on a CPU. It covers the whole call, so a trickle cannot extend it.
MODEL_SECONDS = 120  # then the learning waits for the next review
# A call that starts this far into a review still leaves time for the review's other steps.
MODEL_REVIEW_SECONDS = 360
# The evidence, the instructions and the longest answer fit a context of 8,192 tokens.
MODEL_EVIDENCE_LENGTH = 8_000
# An answer takes a few hundred. The rest is room for a model that reasons first.
MODEL_ANSWER_TOKENS = 4_000
# A model that spends those on thinking is asked again with these. Not all models allow so many.
MODEL_THINKING_TOKENS = 16_000
MODEL_THINKING_SECONDS = 300

# A hook that is stuck off the network ends itself, before OpenClaw's plugin kills it at 5 seconds.
HOOK_ALARM_SECONDS = 4

# Nobody types more than this to an agent. Longer prose was pasted.
TYPED_LENGTH = 4_000  # no fact is extracted from a longer prompt

# A job's message is never cut, and has to fit into what a prompt's hook may add.
JOB_MESSAGE_LENGTH = 4_000
# For each person. An agent that sets jobs in a loop must not fill the worker's day.
ACTIVE_JOBS = 1_000  # the next is refused
# A running worker takes seconds, so a job that has waited this long was held up.
JOB_LATE_SECONDS = 60
# After this, a reminder or a task would only puzzle the agent that gets it.
HANDOVER_DAYS = 7
# More jobs than this at once would crowd out the prompt. The rest come with the next one.
HANDOVER_JOBS = 10
# With its title and link, a reminder of this length fits Discord's 2,000 characters.
ANNOUNCEMENT_LENGTH = 1_500
# For each person. A script that makes up a name on each run must not fill the dashboard.
HEARTBEAT_AGENTS = 100  # the next name is refused

# An older error has probably been dealt with in some other way.
EVOLVER_RECENT_DAYS = 7
# An evolver's prompt has room for this many problems, examples of one, lessons and earlier cycles.
EVOLVER_PROBLEMS = 20
EVOLVER_EXAMPLES = 3
EVOLVER_LESSONS = 20
EVOLVER_HISTORY = 8
# The agent gets this long at most, and so does each of a cycle's two runs of the check.
EVOLVER_COMMAND_SECONDS = 21_600
# Longer than those three together, so the cycle's machine is gone.
EVOLVER_STALE_HOURS = 24
# A push or a report command that hangs must not stop a loop.
EVOLVER_ERRAND_SECONDS = 120
# An idle loop still looks for work a few times a day.
EVOLVER_BACKOFF_SECONDS = 21_600
# A memory file, and what a push would publish, are read whole.
EVOLVER_READ_BYTES = 4 * 1024 * 1024  # a larger file is skipped, and a push withheld

# An agent cannot answer an escalation. It needs to know only of the worst few.
BRIEFING_ESCALATIONS = 3

# No route takes more than six levels, and deep nesting costs a parser its stack.
REQUEST_DEPTH = 32
# A parsed value takes many times the room of its text. A full batch of events has a fifth of this.
REQUEST_VALUES = 250_000
# For a list in a request that has no smaller limit of its own. Each item is redacted or matched.
LIST_ITEMS = 1_000
# An error names this many problems, each in this many characters, and counts the rest.
PROBLEMS = 5
PROBLEM_LENGTH = 300
# For each token and minute: a first scan fits, even if it sends its events one by one.
RATE_LIMIT = 12_000  # further requests get a 429
# A proxy's mistaken Retry-After must not silence a machine for the day.
RETRY_AFTER_SECONDS = 300

# Of one upload. They are counted before anything is parsed, so that a refusal is quick.
UPLOAD_LINES = 250_000
UPLOAD_LIST_ITEMS = 50_000
UPLOAD_FILES = 5_000
# A notes file is parsed whole. 10,000 long entries fit.
IMPORT_FILE_BYTES = 25_000_000
# A page has no progress bar, so larger imports go through the command.
UPLOAD_ENTRIES = 10_000
# An unknown section is kept whole up to here, and so is a text too long for its field.
EXTRA_LENGTH = 100_000
# An entry with more unknown fields and sections than this comes from a misread file.
EXTRAS = 1_000  # it is skipped
# What a request may make the server unpack to disk, and redact while the sender waits.
FULL_EXPORT_BYTES = 256 * 1024 * 1024  # `manage load_export` takes any size
# A row of a full export is parsed whole. The longest that the product writes is far smaller.
EXPORT_ROW_BYTES = 4 * 1024 * 1024
# The server says nothing until it has written a whole export, or checked all of one.
MOVE_SECONDS = 3_600

# Every page shows the inbox's counts, and beyond this the number changes nobody's plans.
BADGE_COUNT = 999  # a tab shows "999+"

# A guard that matches a larger share of past calls would nag, so it waits for a person.
GUARD_SHARE = 0.02
# In a shorter history, one or two matches would already be that share.
GUARD_SHARE_CALLS = 250
# A rule's guard that nobody has approved goes quiet after this many overrides.
GUARD_OVERRIDES = 2
# An approved guard goes back to its owner from this many overrides, if they are most of its stops.
GUARD_RETURN_OVERRIDES = 3
# Every machine of a person loads all of theirs, and an agent in a loop must not fill the inbox.
UNAPPROVED_GUARDS = 1_000  # the next is refused

# In the inbox's order, a mistake's cost counts half as much this long after it last happened.
COST_HALF_LIFE_DAYS = 30
# A longer wait for a recovery is a person who was away, and not the mistake's cost.
RECOVERY_SECONDS = 300
# Nobody reads more in one form. Further guards that ask come up once these are decided.
OFFERED_GUARDS = 8

# A learning's page shows all of its comments, whole.
COMMENT_LENGTH = 4_000  # a longer one is refused, never cut
COMMENTS = 200  # the next is refused
