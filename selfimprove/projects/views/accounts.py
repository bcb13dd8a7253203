"""Getting in: sign-in links, invitations and passwords."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from selfimprove.projects import links, passwords
from selfimprove.projects.forms import JoinForm
from selfimprove.projects.models import Invitation, Project, User
from selfimprove.projects.pages import posted

BACKEND = "django.contrib.auth.backends.ModelBackend"
# A person who came by link may have forgotten their password, so is not asked for it.
CAME_BY_LINK = "came_by_link"


class ResetPassword(PasswordResetConfirmView):
    template_name = "projects/password_reset.html"
    post_reset_login = True
    post_reset_login_backend = BACKEND
    success_url = reverse_lazy("home")

    def get_user(self, uidb64: str) -> User | None:
        return passwords.person_named(uidb64)


@login_required
def home(request: HttpRequest) -> HttpResponse:
    """Redirect to the person's first project, or say that they have none."""
    assert isinstance(request.user, User)
    projects = Project.objects.filter(members__user=request.user).order_by("is_demo", "members__pk")
    if project := projects.first():
        return redirect(project)
    return render(request, "projects/no_project.html")


@require_GET
@never_cache
def sign_in_link(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        login(request, links.use_sign_in(secret, timezone.now()), BACKEND)
    except links.Spent:
        return render(request, "projects/spent_link.html", {"sign_in": True}, status=410)
    request.session[CAME_BY_LINK] = True
    return redirect("home")


@never_cache
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    """Show an invitation's page, or say that its link is spent."""
    try:
        return _join(request, links.find_invitation(secret, timezone.now()))
    except links.Spent:
        return render(request, "projects/spent_link.html", status=410)


def _join(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    """Accept an invitation for the signed-in user, or show the form for a new account."""
    form = JoinForm(posted(request))
    if request.method == "POST" and isinstance(request.user, User):
        links.accept(invitation, request.user, timezone.now())
    elif form.is_valid():
        member = links.accept(invitation, form.save(commit=False), timezone.now())
        login(request, member.user, BACKEND)
    else:
        return render(request, "projects/join.html", {"invitation": invitation, "form": form})
    return redirect(invitation.project)


@login_required
def password(request: HttpRequest) -> HttpResponse:
    """Show and save the form for changing one's own password."""
    assert isinstance(request.user, User)
    ask_for_old = request.user.has_usable_password() and not request.session.get(CAME_BY_LINK)
    form_class = PasswordChangeForm if ask_for_old else SetPasswordForm
    form = form_class(request.user, posted(request))
    if not form.is_valid():
        return render(request, "projects/password.html", {"form": form})
    update_session_auth_hash(request, form.save())
    request.session.pop(CAME_BY_LINK, None)
    messages.success(request, f"Password saved. You sign in as {request.user}.")
    return redirect("home")
