from typing import Any

from django.core.management import BaseCommand

from learnings.models import Learning
from learnings.search import fulltext, index


class Command(BaseCommand):
    help = "Make the search index again from the learnings. The server may be running."

    def handle(self, *args: Any, **options: Any) -> None:
        fulltext.rebuild()  # first, as replacing an entry needs an index that agrees with it
        self.stdout.write(f"Indexed {index.refresh_all(Learning.objects.all()):,} learnings.")
