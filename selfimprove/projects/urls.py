from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from selfimprove.projects.views import accounts, creating, settings

site_patterns = [
    path("", accounts.home, name="home"),
    path("sign-in/", LoginView.as_view(template_name="projects/sign_in.html"), name="sign-in"),
    path("sign-in/<str:secret>/", accounts.sign_in_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", accounts.password, name="password"),
    path("password/<uidb64>/<token>/", accounts.ResetPassword.as_view(), name="password-reset"),
    path("projects/new/", creating.new_project, name="project-new"),
    path("join/<str:secret>/", accounts.invitation, name="invitation"),
]

urlpatterns = [
    path("settings/", settings.show, name="settings"),
    path("settings/save/", settings.save, name="settings-save"),
    path("settings/zone/", settings.save_zone, name="settings-zone"),
    path("settings/invitations/", settings.invite, name="invite"),
    path("settings/invitations/<int:pk>/", settings.withdraw_invitation, name="invite-withdraw"),
    path("settings/members/<int:pk>/", settings.change_member, name="member-change"),
    path("settings/members/<int:pk>/remove/", settings.remove_member, name="member-remove"),
    path("settings/members/<int:pk>/password/", settings.reset_password, name="member-password"),
    path("settings/tokens/", settings.create_token, name="token-create"),
    path("settings/tokens/<int:pk>/", settings.revoke_token, name="token-revoke"),
]
