from django.urls import path

from reviews.views import approvals, corrections, cycles, drafts, inbox, log, model

urlpatterns = [
    path("", inbox.show, name="inbox"),
    path("escalations/decide/", inbox.decide_ticked, name="escalations-decide"),
    path("escalations/undo/", inbox.take_back, name="escalations-undo"),
    path("escalations/<int:pk>/", inbox.show, name="escalation"),
    path("escalations/<int:pk>/decide/", inbox.decide, name="escalation-decide"),
    path("escalations/<int:pk>/undo/", inbox.undo, name="escalation-undo"),
    path("drafts/", drafts.show, name="drafts"),
    path("drafts/<int:pk>/", drafts.show, name="draft"),
    path("drafts/<int:pk>/decide/", drafts.decide, name="draft-decide"),
    path("drafts/<int:pk>/undo/<int:revision>/", drafts.undo, name="draft-undo"),
    path("learnings/<int:pk>/rule/", drafts.pick_rule, name="pick-rule"),
    path("lessons/", approvals.show, name="approvals"),
    path("lessons/decide/", approvals.decide, name="approvals-decide"),
    path("lessons/undo/", approvals.undo, name="approvals-undo"),
    path("corrections/", corrections.show, name="corrections"),
    path("corrections/<int:pk>/", corrections.show, name="correction"),
    path("corrections/<int:pk>/decide/", corrections.decide, name="correction-decide"),
    path("corrections/decide/", corrections.decide_ticked, name="corrections-decide"),
    path("corrections/undo/", corrections.undo, name="corrections-undo"),
    path("corrections/automatic/", corrections.automatic, name="corrections-automatic"),
    path("reviews/", log.show, name="reviews"),
    path("reviews/<int:pk>/", log.show, name="review"),
    path("reviews/journal/", log.journal, name="journal"),
    path("reviews/patterns/", log.patterns, name="patterns"),
    *cycles.urlpatterns,
    *model.urlpatterns,
]
