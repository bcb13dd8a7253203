from django.urls import path

from learnings.guards import views as guards
from learnings.views import browsing, editing, reading

urlpatterns = [
    path("learnings/", browsing.index, name="learnings"),
    path("learnings/new/", editing.add, name="learning-add"),
    path("learnings/<int:pk>/", reading.detail, name="learning"),
    path("learnings/<int:pk>/markdown/", reading.as_markdown, name="learning-markdown"),
    path("learnings/<int:pk>/comments/", reading.comment, name="comment"),
    path(
        "learnings/<int:pk>/comments/<int:comment>/", reading.delete_comment, name="comment-delete"
    ),
    path("learnings/<int:pk>/edit/", editing.edit, name="learning-edit"),
    path("learnings/<int:pk>/lesson/", editing.write_lesson, name="lesson"),
    *guards.urlpatterns,
]
