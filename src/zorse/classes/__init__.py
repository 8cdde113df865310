"""What is known of a class, how it is put into words, and the files that hold classes."""

from zorse.classes.definition import Class, Classes, checked

__all__ = ["Class", "Classes", "checked"]
