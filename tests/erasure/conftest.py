import pytest
from django.db import connection


@pytest.fixture
def everything(db):
    """Gives a function that reads every table, also those behind SQLite's full-text index."""

    def read():
        with connection.cursor() as cursor:
            cells = []
            for table in connection.introspection.table_names(cursor):
                cursor.execute(f'SELECT * FROM "{table}"')
                cells += [cell for row in cursor.fetchall() for cell in row]
        return "\n".join(map(str, cells)).lower()

    return read


@pytest.fixture
def committing(db, django_capture_on_commit_callbacks, monkeypatch):
    """Runs what waits for a commit. A test's transaction allows all of it but the checkpoint."""
    monkeypatch.setattr("selfimprove.projects.write_log.empty", lambda: True)
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.fixture
def root(team):
    team.admin.user.is_staff = team.admin.user.is_superuser = True
    team.admin.user.save()
    return team.admin.browser


@pytest.fixture
def busy(team):
    """Gives a function by which a person and their agent use every feature, saying one word."""

    def use(person, word):
        agent = person.agent
        agent.send({"id": f"c-{person.user}", "type": "correction", "text": f"No, {word}"})
        agent.remember(f"The {word} cache lives in the second disk.")
        person.api.remember(f"I prefer {word} in the morning.", private=True)
        job = agent.post("/crons", purpose=f"Check {word}", at="in 2 hours", message=word)
        agent.post("/reflections", tag="speed", miss=f"Forgot {word}", fix=f"Recall {word}.")
        agent.post("/drafts", kind="rule", content=f"- Mind the {word}.")
        cycle = agent.post("/cycles", repo="example.com/a/b", intent="innovate", reason=word)
        agent.post(f"/cycles/{cycle['id']}/finish", outcome="failed", summary=word, log=word)
        return job

    return use
