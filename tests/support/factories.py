import factory

from selfimprove.projects.models import Member, Project, User


class UserFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = User

    username = factory.Sequence(lambda number: f"person{number}")
    password = factory.django.Password(None)


class ProjectFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Project

    slug = factory.Sequence(lambda number: f"project{number}")
    name = factory.SelfAttribute("slug")


class MemberFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Member

    project = factory.SubFactory(ProjectFactory)
    user = factory.SubFactory(UserFactory)
    role = "owner"


class FailureFactory(factory.DictFactory):
    """An event as a client sends it. Each has a session of its own unless it is given one."""

    id = factory.Sequence(lambda number: f"event-{number}")
    call_id = factory.SelfAttribute("id")
    session = factory.Sequence(lambda number: f"session-{number}")
    type = "error"
    tool = "Bash"
    command = "python migrate.py"
    output = "sqlite3.OperationalError: database is locked"
