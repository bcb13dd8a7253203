"""The django-q2 cluster."""

import logging
import time
from threading import Thread

from django.db import DatabaseError, close_old_connections, connections
from django.urls import reverse
from django.utils import timezone
from django_q.cluster import Cluster
from django_q.models import Schedule
from django_q.scheduler import scheduler

from selfimprove.crons import review_slot, watchdog

log = logging.getLogger(__name__)

LOOK_SECONDS = 1


def run() -> None:
    """Run the worker cluster until SIGTERM."""
    watchdog.start(timezone.now())
    watchdog.tick()
    reverse("home")  # loads every view now, and not while a job's transaction holds up others
    connections.close_all()  # the cluster forks, and a connection must not be shared
    review_slot.shared_file()
    cluster = Cluster()
    cluster.start()
    Thread(target=_keep_time, daemon=True).start()
    cluster.sentinel.join()


def _keep_time() -> None:
    """Run the scheduler whenever something is due. The cluster's own looks every 30 seconds."""
    while True:
        try:
            close_old_connections()
            # Asked first, as the scheduler takes SQLite's write lock even with nothing to do.
            if Schedule.objects.filter(next_run__lt=timezone.now()).exists():
                scheduler()
        except DatabaseError as error:
            log.warning("The schedules cannot be read: %s", error)
        time.sleep(LOOK_SECONDS)
