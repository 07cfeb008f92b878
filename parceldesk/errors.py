"""Errors, named for who must act. Each message gives the cause and the fix."""


class OperatorError(Exception):
    """The machine, a setting or a company file needs mending."""


class MessageError(ValueError):
    """The customer's message can't be taken as it is."""


class SourceError(Exception):
    """A live system gave no usable answer. The message goes into a trace, so it quotes none of the answer."""
