import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.notifications import channels, services
from selfimprove.projects.errors import Forbidden, Invalid
from tests.support import fake_secrets

SECRET = fake_secrets.noise(24)
SLACK = f"slack://T1/B2/{SECRET}"


def add(team, address, **fields):
    form = {"name": "Chat", "address": address} | fields
    return team.admin.browser.post(team.url("channel-add"), form, follow=True).text


@pytest.mark.parametrize(
    "address",
    [
        "mailtos://me:{}@example.com?smtp=smtp.example.com&to=team@example.com",
        "https://hooks.slack.com/services/T1/B2/{}",
        "slack://xoxb-1-{}/#alerts",
        "tgram://123456789:{}/42",
        "feishu://{}",
        "lark://{}",
        "jsons://example.com/{}?+Authorization=Bearer%20x",
        "forms://example.com/{}",
        "https://discord.com/api/webhooks/123/{}",
        "gchat://space/key/{}",
        "mmosts://example.com/{}",
        "workflows://example.com/abc/{}",
        "ntfys://example.com/{}",
        "gotifys://example.com/{}",
    ],
)
def test_an_address_is_stored_and_never_shown(team, address):
    page = add(team, address.format(SECRET))
    assert team.project.channels.get().address == address.format(SECRET)
    assert "nothing sent yet" in page
    assert SECRET not in page


@pytest.mark.parametrize(
    ("address", "why"),
    [
        *((f"{local}://{{}}", "cannot be") for local in ("dbus", "gnome", "syslog", "macosx")),
        *((f"{local}://{{}}", "cannot be") for local in ("windows", "cups", "blink1", "file")),
        ("slack://T1/B2/{}?template=notes.json", "option template"),
        ("slack://T1/B2/{}?x=1;%54emplate=notes.json", "option template"),
        ("https://hooks.slack.com/services/T1/B2/{}?TEMPLATE=notes.json", "option template"),
        ("mailtos://me:{}@example.com?pgppub=key.asc", "option pgppub"),
        ("ntfys://example.com/{}?attach=notes.txt", "option attach"),
        ("https://example.com/{}", "starts with jsons://"),
        ("tgram://{}", "cannot be read"),
        ("{}", "cannot be read"),
    ],
)
def test_a_refused_address_is_not_shown(team, address, why):
    page = add(team, address.format(SECRET))
    assert why in page
    assert not team.project.channels.exists()
    assert SECRET not in page


@given(st.sampled_from(sorted(services.SCHEMES)), st.text("a1:/@?&=%[]#. ", max_size=12))
def test_any_address_is_taken_or_refused_without_being_quoted(scheme, rest):
    refusal = ""
    try:
        services.check(f"{scheme}://{rest}{SECRET}{rest}")
    except Invalid as error:
        refusal = str(error)
    assert SECRET not in refusal


def test_a_good_address_is_not_shown_when_another_field_is_wrong(team):
    for fields in ({"name": ""}, {"name": SLACK}, {"member": team.outsider.member.pk}):
        assert SECRET not in add(team, SLACK, **fields)
    assert not team.project.channels.exists()


def test_only_an_admin_manages_channels_and_only_their_projects(team):
    add(team, SLACK, member=team.owner.member.pk)
    chat, now = team.project.channels.get(member=team.owner.member), timezone.now()
    with pytest.raises(Forbidden):
        channels.add("Mine", SLACK, None, by=team.owner.actor, now=now)
    with pytest.raises(Invalid):
        channels.add("Theirs", SLACK, team.outsider.member, by=team.admin.actor, now=now)
    remove = team.url("channel-remove", chat.pk)
    assert team.owner.browser.post(remove).status_code == 403
    theirs = remove.replace(team.project.slug, team.outsider.member.project.slug)
    assert team.outsider.browser.post(theirs).status_code == 404
    assert "Chat was removed." in team.admin.browser.post(remove, follow=True).text
    assert not team.project.channels.exists()


def test_with_no_channel_the_page_shows_notifications_and_suggests_areas(team):
    team.agent.record("<b>Disk</b> full", area="storage")
    team.review()
    page = team.admin.browser.get(team.url("settings-notifications")).text
    assert "Escalation: &lt;b&gt;Disk&lt;/b&gt; full" in page
    assert '<option value="storage">' in page


def test_an_areas_owner_is_set_and_removed(team):
    def post(url, **form):
        return team.admin.browser.post(url, form, follow=True).text

    assign = team.url("area-assign")
    assert "Select a valid choice" in post(assign, area="git", owner=team.viewer.member.pk)
    assert "Everything else now goes to owner." in post(assign, owner=team.owner.member.pk)
    post(team.url("area-remove", team.project.areas.get().pk))
    assert not team.project.areas.exists()
