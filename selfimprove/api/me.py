from datetime import datetime, time

from ninja import Field, Router, Schema

from selfimprove.api.auth import Request
from selfimprove.core import frame
from selfimprove.core.vocabulary import Role
from selfimprove.projects import links
from selfimprove.server.models import Installation

router = Router()


class Identity(Schema):
    project: str
    user: str
    role: Role
    dashboard: str
    frame: str
    time_zone: str
    review_time: time
    may_want_a_zone: bool = Field(description="The project is new, and has the default zone.")
    restored_at: datetime | None = Field(description="When a backup last replaced the data.")


@router.get("/me", response=Identity)
def who_am_i(request: Request) -> Identity:
    """Whom the token stands for, and the working frame that their project's skill teaches."""
    project = request.auth.project
    return Identity(
        project=project.slug,
        user=request.auth.user.username,
        role=request.auth.role,
        dashboard=links.absolute(project.get_absolute_url(), request),
        frame=project.frame or frame.DEFAULT,
        time_zone=project.time_zone,
        review_time=project.review_time,
        may_want_a_zone=project.may_want_a_zone,
        restored_at=Installation.objects.values_list("restored_at", flat=True).first(),
    )
