"""Refusals, with Discord's statuses and JSON error codes."""

CODES = {
    0: (401, "401: Unauthorized"),
    10003: (404, "Unknown Channel"),
    10004: (404, "Unknown Guild"),
    10007: (404, "Unknown Member"),
    10008: (404, "Unknown Message"),
    10011: (404, "Unknown Role"),
    10015: (404, "Unknown Webhook"),
    10062: (404, "Unknown interaction"),
    20012: (403, "You are not authorized to perform this action on this application"),
    30005: (400, "Maximum number of guild roles reached (250)"),
    30007: (400, "Maximum number of webhooks reached (15)"),
    30032: (400, "Maximum number of application commands reached (100)"),
    40005: (413, "Request entity too large"),
    40060: (400, "Interaction has already been acknowledged."),
    50001: (403, "Missing Access"),
    50005: (403, "Cannot edit a message authored by another user"),
    50006: (400, "Cannot send an empty message"),
    50008: (400, "Cannot send messages in a non-text channel"),
    50013: (403, "Missing Permissions"),
    50024: (400, "Cannot execute action on this channel type"),
    50027: (401, "Invalid Webhook Token"),
    50028: (400, "Invalid Role"),
    50035: (400, "Invalid Form Body"),
    50083: (400, "Thread is archived"),
    160002: (400, "Cannot reply without permission to read message history"),
    160004: (400, "A thread has already been created for this message"),
    160005: (403, "Thread is locked"),
    200000: (400, "Message was blocked by automatic moderation"),
    220001: (400, "Webhooks posted to forum channels must have a thread_name or thread_id"),
    220002: (400, "Webhooks posted to forum channels cannot have both a thread_name and thread_id"),
    220003: (400, "Webhooks can only create threads in forum channels"),
    520001: (400, "Poll expired"),
    520003: (400, "Cannot edit a poll message"),
    520006: (400, "Cannot expire a non-poll message"),
}


class Refusal(Exception):
    """An error that Discord would return, and that a client may be written to handle."""

    def __init__(self, code, *, status=None, message=None, errors=None):
        usual_status, usual_message = CODES.get(code, (400, "Error"))
        self.status = status or usual_status
        self.body = {"code": code, "message": message or usual_message}
        if errors:
            self.body["errors"] = errors
        super().__init__(self.body["message"])


class Violation(Refusal):
    """A request that no correct client makes. It fails the test even if the client hides the error."""

    def __init__(self, message, *, status=400):
        super().__init__(0, status=status, message=message)


class ImpossibleAction(AssertionError):
    """The test had a person do something that Discord's own app would not let them do."""


def invalid(field, problem):
    errors = {"_errors": [{"code": "INVALID", "message": problem}]}
    for part in reversed(field.split(".")):
        errors = {part: errors}
    return Refusal(50035, errors=errors)
