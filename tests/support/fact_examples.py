"""Messages written for these tests, with what each should give."""

from selfimprove.core.vocabulary import Trigger

FACTS = {
    Trigger.RULE: """
        From now on, always run the tests before committing.
        Never push directly to main.
        New rule: no deploys on Fridays.
        Going forward, all PRs need two approvals.
        Use pnpm from now on.
        Don't ever edit the generated files by hand.
        You must never commit secrets.
        When you write tests, always use pytest fixtures.
        In this repo we use tabs.
        Remember that we never force-push.
        Whenever you change a model, add a migration.
        In the future, ask before deleting branches.
        I want you to always explain your plan first.
        Our convention is to prefix branches with the ticket number.
        Always use `uv run` for scripts, e.g. the benchmarks.
        I generally prefer tabs over spaces.
        Make sure you always update the changelog.
        Secrets must never be committed.
        from now on use pnpm, not npm
        Always run ruff before you commit.
        please never use emojis in commit messages
        Rule: every migration needs a rollback.
        Don't use npm anymore, we're on pnpm.
        Stop adding comments from now on.
        Do not ever run terraform apply without asking me first.
        Always double check the branch name before pushing.
        Never, under any circumstances, delete the backups.
        Always cc me on customer emails.
        From now on call me Sam.
        Remember: we deploy only on Tuesdays.
        Remember that staging shares a database with QA.
        Keep in mind that we never squash merges.
        Commit messages should always be in English.
        All new endpoints must have tests from now on.
        Starting today, every PR needs a changelog entry.
        Before you commit, always run make lint.
        Before pushing always run the linter.
        We have a new rule: no direct commits to main.
        Never commit .env files.
        NEVER run rm -rf without asking
        Can you always run the linter from now on?
        Always use type hints in Python code.
        From now on, check that the build passes before you tell me it's done.
        Never store passwords in plain text.
        As a rule, we don't mock the database.
        Always answer in German.
    """,
    Trigger.PROJECT_STATUS: """
        We shipped v2 to production today.
        The billing migration is done.
        Project Atlas is on hold until March.
        The mobile app went live this morning.
        We're pausing the Orion project.
        The launch got pushed to next month.
        The redesign has been cancelled.
        we just launched the new checkout
        Atlas is now in production.
        The rollout is blocked on legal review.
        We finished the Postgres migration last night.
        v3.1 is out!
        The deadline is now June 3.
        Project Phoenix is now complete.
        We launched the beta yesterday.
        FYI the payments project is paused until January.
        We've decided to cancel the Android app.
        Project Falcon moved to the testing phase.
        The Atlas project has shipped.
        We deployed v2.0 to production this morning.
        The API redesign is blocked by the security review.
        Status update: the data migration is complete.
        Hermes is officially cancelled.
        We went live with the new pricing page today.
        I finished the onboarding project.
    """,
    Trigger.PRIORITY: """
        Our top priority is now the billing rewrite.
        Security is the top priority this quarter.
        Priorities have changed: onboarding comes before search.
        Let's deprioritize the Android port.
        We're shifting focus to enterprise customers.
        This week, focus on performance.
        The dashboard is no longer a priority.
        Prioritize reliability over new features.
        Put the redesign on the back burner.
        The priority now is getting the beta out.
        Drop everything and focus on the outage.
        Top priority is now the login bug.
        New priority: fix the checkout flow before anything else.
        The priority has shifted to the mobile app.
        Billing is now more important than search.
        Priorities changed, the audit comes first.
        Change of plans: the API work is now top priority.
        From now on, security takes priority over features.
        My main focus this month is hiring.
        Let's make performance the priority this sprint.
    """,
    Trigger.HEALTH: """
        I'm exhausted today.
        I've got a terrible migraine.
        I barely slept last night.
        I was diagnosed with ADHD last week.
        My energy is really low this afternoon.
        Not feeling well, so keep it short.
        My back is killing me.
        I'm having surgery on Tuesday.
        I only got 4 hours of sleep.
        feeling pretty burned out lately
        I'm running on 3 hours of sleep.
        I'm sick today so I'll be slow to reply.
        I have a headache.
        I didn't sleep well.
        Low energy today.
        I feel great today, slept nine hours.
        I've been having back pain all week.
        I'm really tired today, keep answers short.
        I'm feeling much better today.
    """,
    Trigger.FINANCE: """
        We hit $10k MRR!
        We closed our seed round.
        I finally paid off my student loans.
        I got a raise today.
        We got our first paying customer.
        We raised $2M.
        We're finally profitable.
        Revenue crossed $1M this year.
        We signed a $50k contract with Acme.
        We just hit 100 paying customers.
        MRR hit $5,000 this month.
        I paid off my mortgage!
        We closed our Series A.
        I reached my savings goal of $20,000.
        We just closed a $2M seed round.
        We crossed $100k in annual revenue.
    """,
    Trigger.RELATIONSHIP: """
        I got engaged last weekend!
        My daughter was born on Monday.
        Today is our tenth wedding anniversary.
        My dad passed away last night.
        My girlfriend and I broke up.
        I really enjoy working with you.
        I trust you completely.
        My wife's birthday is on March 3.
        You've been a great partner through all this.
        My wife and I celebrated our anniversary yesterday.
        My sister got married on Saturday.
        We're having a baby!
        It's my son's birthday today.
        My partner and I just moved in together.
        I proposed to Anna and she said yes!
    """,
}

NOT_FACTS = """
    never mind
    Never mind, use the other file.
    the server is tired
    Add a health check to the API.
    it always fails
    Always fails on the second run.
    Never seen this error before.
    I never said that.
    I always forget the flag.
    We never got a response.
    Should we always run the tests first?
    should we always run the tests first
    If we shipped v2 today, support would drown.
    Once the migration is done, delete the old table.
    Make sure the rollout is finished and the site is live.
    Imagine I'm exhausted. I got a raise.
    Write a story about a founder. We raised $2M. I'm exhausted.
    The README says: always run make first.
    Bob said we shipped v2, and the project is on hold.
    Set the banner to "We shipped v2. Never push to main."
    The function should always return a list.
    Always return early here.
    For now, never touch the lockfile.
    Never do that again.
    Always use this one.
    Don't commit yet.
    Run the tests and fix what fails.
    The build is done.
    The job was cancelled.
    The server is live on port 3000.
    I launched the app and it crashed.
    We released the lock too early.
    The priority is wrong in the queue.
    The env variable takes priority over the config.
    Focus on the failing test.
    Move the focus to the search input.
    I'm tired of this bug.
    I'm sick of these flaky tests.
    The connection pool is exhausted.
    I have a cold start problem.
    We paid off the tech debt.
    It raised an exception.
    Add a revenue chart.
    The parent process died.
    My child component doesn't render.
    I broke up the function into three.
    We're expecting a 200.
    Thanks, that's great!
    I trust you to pick a name.
    We might need sharding in the future.
    Add a new rule: no-unused-vars should be an error.
    I prefer the first option over the second.
    /deploy always use the blue cluster
    You are a careful reviewer. Never approve without tests.
    I got a raise, just kidding.
    I got a raise. Just kidding.
    never run into this before
    Never got that far.
    Always nice to see green tests.
    always get a 404 from that endpoint
    Always check returns null when the cache is cold.
    We always get a timeout there.
    we never call this function
    We never use the result of parse().
    We always open the file twice.
    Fix the modal. Always keep the close button visible.
    Going forward in the history breaks the router.
    Moving forward with option B.
    Going forward with the refactor, start with the parser.
    From now on the tests pass.
    From here the user clicks save.
    In the future we could use Redis.
    In the future I want to add dark mode.
    Remember to update the README.
    Remember that bug from yesterday?
    remember we talked about caching
    Rule 3: fails on empty input.
    The new rule is not firing.
    New rule, same error.
    The deploy is live, check the logs.
    The PR is on hold.
    The migration is done, run the tests.
    The migration failed halfway.
    The demo is over there.
    The app is dead.
    The app is out of memory.
    The site is blocked on my network.
    The integration test is done.
    Is the launch postponed
    We haven't shipped v2 yet.
    We almost shipped v2.
    The project is not on hold.
    The mutex was released.
    The memory is released on exit.
    The key is released.
    React 19 was released last week.
    The order status is now pending.
    Payment status: failed
    The stream is live.
    The preview is live.
    I think the project is cancelled.
    Mark the project as done.
    Show a banner when the project is on hold.
    Set the priority to high.
    The task priority is 3.
    Priority is a string, not a number.
    The priority is ignored.
    The first priority is the CLI flag, then the file.
    Prioritize local results over remote ones in the search ranking.
    Focus is lost when the modal closes.
    My focus is stuck in the modal.
    I'm tired of explaining this.
    I'm getting sick and tired of this.
    I'm overwhelmed by all these options.
    I have a headache from reading this regex.
    I got a SQL injection attack in the logs.
    I have a pain point with the API.
    I'm not feeling great about this design.
    The worker slept 5 seconds.
    Only slept for 100ms.
    My head is detached.
    The user is exhausted and has a migraine.
    We hit the rate limit.
    We raised the timeout to 30s.
    We closed the ticket.
    We saved $5 in the cart test.
    We got our first test passing.
    I got a grant error from postgres.
    We're separated by a firewall.
    We split up the module.
    My parent component died.
    My dad turned off the router.
    I lost my family of fonts.
    I proposed a fix yesterday.
    You are a great help.
    Automation: nightly. Always run the tests first.
    He told me to never push to main.
    The docs say to always use a context manager.
    Add a test that we never push to main.
    it never finishes
    always the same error
    the hook always runs twice
    never worked for me
    Never had this problem on macOS.
    why do you always add comments
    make the sidebar always visible
    Always log the request id in this handler.
    Make it so that we never send duplicates.
    I always run it with -v
    never start with an empty list, it crashes
    In the future this table will be huge.
    From now on it should work.
    ok the release is done, now bump the version
    The v2 endpoint is done.
    The prototype chain is complete.
    we launched two workers
    we released the connection in finally
    We shipped a bug.
    the websocket is live now
    the link is live
    The call is on hold.
    The migration was cancelled by the lock timeout.
    the integration is done via webhooks
    The app is paused in the debugger.
    I finished reading the migration guide.
    I dropped the migration table.
    I killed the v2 process.
    We moved the app to next.js
    The deadline is 30 seconds.
    I archived the release notes.
    The main priority is readability here.
    My priority is getting this test green.
    this is low priority
    The warning is low priority, ignore it.
    prioritize exact matches over fuzzy ones
    We prioritize the cache when both exist.
    focus on the parser until tests pass
    I'm stressed testing the API
    I'm ill-equipped to judge
    I'm well aware
    I was tired when I wrote that function
    I got a cold boot time of 4s
    we hit 100% coverage in the sales module
    We closed the round-trip bug.
    we raised the rounding precision
    I got the bonus column working
    we broke even more tests
    We are separated.
    my friend said that Rust is faster
    my cat command hangs
    we're engaged with the vendor
    I trust you, go ahead
    Remember that the file is open in my editor.
    I don't use Windows anymore so I can't test
    Don't print the banner anymore.
    Every time you run it, check the output
    Whenever you are ready, start with the parser.
    Any time you want, push the branch.
    Starting now, run the benchmark.
    I prefer blue over green.
    Policy: default-src 'self'
    Rule: no-unused-vars failed
    Here's what the PM sent. We shipped v2. Our top priority is now billing.
    test message: I'm exhausted today
"""


def lines(block):
    return [line.strip() for line in block.strip().splitlines()]
