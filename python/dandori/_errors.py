"""What the package raises."""


class DandoriError(Exception):
    """The domain cannot be reached, or has refused a request."""


class TaskFailed(DandoriError):
    """A call's task ended without a result, or a job did not succeed."""


class RemoteError(Exception):
    """Stands for an exception that was raised on a node and cannot be rebuilt here."""


class RemoteTraceback(Exception):
    """The cause of every exception that was raised on a node. Its text is the traceback there."""
