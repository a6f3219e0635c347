"""The Python side of bench. It needs only the standard library, and Python 3.10 or later."""
