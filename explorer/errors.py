class UserError(Exception):
    """Something that the user can put right. The message is one line, and names the cause."""
