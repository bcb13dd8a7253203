from datetime import timedelta

import time_machine
from django.utils import timezone
from django_q.models import Schedule

from selfimprove.crons import overview, schedules, watchdog
from tests.support.jobs import fire, fired, set_job, utc


def page(team, person=None):
    return (person or team.owner).browser.get(team.url("schedules"))


def test_a_refused_time_keeps_what_was_typed(team):
    form = {"action": "task", "purpose": "<b>Deploy</b>", "at": "9:30", "message": "Carefully."}
    refused = team.owner.browser.post(team.url("job-add"), form).text
    assert ("is ambiguous" in refused, "Carefully." in refused) == (True, True)
    assert "at" in team.owner.browser.post(team.url("job-add"), {}).context["job_form"].errors
    added = team.owner.browser.post(team.url("job-add"), form | {"at": "in 1 hour"}, follow=True)
    assert "&lt;b&gt;Deploy" in added.text
    assert not team.project.jobs.get().by_agent


@time_machine.travel(utc("2027-03-13 20:00"))
def test_the_nightly_time_is_armed_at_once_and_shown_in_words(team):
    form = {"review_time": "07:15", "time_zone": "America/New_York"}
    saved = team.admin.browser.post(team.url("nightly-save"), form, follow=True)
    assert Schedule.objects.get().next_run == utc("2027-03-14 11:15")  # the clocks went forward
    assert "The next is tomorrow at 07:15" in saved.text
    refused = team.admin.browser.post(team.url("nightly-save"), form | {"time_zone": "Mars"})
    assert "Select a valid choice" in refused.text


def test_what_is_late_or_failed_comes_first_and_leaves_after_a_while(team):
    watchdog.tick()
    fired(team.agent, purpose="On time")
    assert "Late or failed" not in page(team).text
    late, overdue = set_job(team.agent, "Late"), set_job(team.agent, "Overdue")
    fire(late, after=timedelta(hours=1))
    with time_machine.travel(timezone.now() + timedelta(days=1, hours=1)):
        shown = page(team)
    assert [job.slug for job in shown.context["troubled"].first] == [overdue, late]
    assert shown.text.index("No worker is running") < shown.text.index("nightly review was due")
    assert shown.text.index("Late or failed") < shown.text.index("Nightly review")
    later = timezone.now() + overview.RECENT + timedelta(days=1)
    assert [job.slug for job in overview.of(team.owner.actor, later).troubled.first] == [overdue]


def test_a_failed_night_is_shown(team):
    watchdog.tick()
    cron = team.project.crons.get()
    schedules.claim(cron.pk, cron.next_run_at + timedelta(hours=5))
    team.project.reviews.update(state="failed", error="Its worker stopped.")
    text = page(team).text
    assert ("Its worker stopped." in text, "failed, late" in text) == (True, True)


def test_a_result_is_shown_to_its_owner_until_they_have_read_it(team):
    job = fired(team.agent)
    team.teammate.browser.post(team.url("jobs-read"), {"job": job})
    assert ("For you" in page(team).text, "For you" in page(team, team.admin).text) == (True, False)
    team.owner.browser.post(team.url("jobs-read"), {"job": job})
    assert "For you" not in page(team).text


def test_a_long_list_is_a_link_away(team):
    jobs = [set_job(team.agent, at=f"in {hours + 1} hours") for hours in range(overview.SHOWN + 1)]
    assert f"See all {len(jobs)}" in page(team).text
    listed = team.viewer.browser.get(team.url("jobs"), {"show": "active", "page": "x"})
    assert [job.slug for job in listed.context["page"]] == jobs
