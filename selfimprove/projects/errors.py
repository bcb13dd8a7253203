"""Refusals that a person can act on. The API and the pages both show their messages."""


class Refusal(Exception):
    status = 400
    heading = "That cannot be done"


class Forbidden(Refusal):
    """The actor's role does not allow this."""

    status = 403


class Conflict(Refusal):
    """The thing has changed, often because somebody else acted first."""

    status = 409


class Invalid(Refusal):
    """The request can never work as it stands."""

    status = 422


class Gone(Refusal):
    """A page's subject has been deleted, or lives on at the address `successor`."""

    status = 404
    heading = "This is no longer here"

    def __init__(self, message: str, successor: str = "") -> None:
        super().__init__(message)
        self.successor = successor


class Busy(Refusal):
    status = 503
