"""Errors, named for who must act. Each message gives the cause and the fix."""


class OperatorError(Exception):
    """The machine, a setting or a company file needs mending."""


class MessageError(ValueError):
    """The customer's message can't be taken as it is."""


class SourceError(Exception):
    """A live system gave no usable answer. The message goes into a trace, so it quotes none of the answer."""


class StorageError(MessageError):
    """The turn could not be stored. The message is for the customer; the log has the cause."""


class RateError(MessageError):
    """The client has sent too much, and must wait."""

    def __init__(self, seconds: int, cause: str = "You're sending messages too quickly") -> None:
        super().__init__(f"{cause}. Please wait {seconds} seconds, then try again.")
        self.seconds = seconds
