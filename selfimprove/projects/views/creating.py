"""Making a project in the dashboard."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from selfimprove.core.vocabulary import Role
from selfimprove.projects import members
from selfimprove.projects.forms import NewProjectForm
from selfimprove.projects.models import DEFAULT_ZONE, Project, User
from selfimprove.projects.pages import posted


@login_required
def new_project(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    if not members.may_create_projects(request.user):
        return render(request, "projects/new_project.html", status=403)
    own = Project.objects.filter(
        members__user=request.user, members__role=Role.ADMIN, is_demo=False
    )
    zone = own.order_by("pk").values_list("time_zone", flat=True).last() or DEFAULT_ZONE
    form = NewProjectForm(posted(request), initial={"time_zone": zone})
    if form.is_valid():
        try:
            project = members.create_project(form.slug, request.user, **form.cleaned_data)
        except (ValidationError, IntegrityError):
            if own.filter(slug=form.slug, **form.cleaned_data).exists():  # as after a double click
                messages.success(request, f"{form.cleaned_data['name']} is there already.")
                return redirect("connect", form.slug)
            form.add_error("name", f"A project is already called {form.slug}. Choose another name.")
        else:
            messages.success(request, f"{project} is made. Connect an agent to it.")
            return redirect("connect", project.slug)
    return render(request, "projects/new_project.html", {"form": form})
