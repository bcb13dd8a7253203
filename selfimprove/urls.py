from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView

from selfimprove.api import api
from selfimprove.projects.urls import site_patterns
from selfimprove.server import views as server

project_patterns: list[URLPattern | URLResolver] = [
    path("", include("reviews.urls")),
    path("", include("learnings.urls")),
    path("", include("selfimprove.merging.views")),
    path("", include("selfimprove.memory.views")),
    path("", include("selfimprove.rules.views")),
    path("", include("selfimprove.briefing.views")),
    path("", include("selfimprove.insights.views")),
    path("", include("selfimprove.notifications.views")),
    path("", include("selfimprove.projects.urls")),
    path("", include("selfimprove.crons.urls")),
    path("", include("selfimprove.transfer.urls")),
    path("", include("selfimprove.erasure.urls")),
    path("", include("selfimprove.demo.views")),
    path("counts/", server.counts, name="counts"),
    path("connect/", server.connect, name="connect"),
    path("system/", server.system, name="system"),
]

urlpatterns = [
    *site_patterns,
    path("p/<slug:project>/", include(project_patterns)),
    path("healthz", server.healthz, name="health"),
    path("favicon.ico", RedirectView.as_view(url="/static/icon.svg")),  # Django admin names none
    path("api/", api.urls),
    path("admin/", admin.site.urls),
]
