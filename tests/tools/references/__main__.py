import os

import django

from tests.tools.references import pages

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
