from learnings.models import Learning, Merge
from selfimprove.projects.errors import Gone
from selfimprove.projects.pages import Request


def find_learning(request: Request, pk: int) -> Learning:
    """Give the learning that a page is about, or say what has become of it."""
    project = request.actor.project
    if learning := project.learnings.select_related("lesson").filter(pk=pk).first():
        return learning
    if merge := Merge.objects.filter(into__project=project, source_id=pk).first():
        raise Gone(
            f"“{merge.title}” has been merged into “{merge.into.title}”.",
            merge.into.get_absolute_url(),
        )
    raise Gone("This learning has been deleted, or the address is wrong.")
