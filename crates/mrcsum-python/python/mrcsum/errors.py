"""What mrcsum raises. Each message names the place and the cause."""


class Error(Exception):
    """Any failure of mrcsum's."""


class InputError(Error, ValueError):
    """A document is empty, malformed or too large, or no sentence of it fits the length."""


class SettingError(Error, ValueError):
    """An argument is out of range, or names no model."""


class FileError(Error, OSError):
    """A file could not be read."""


class ModelError(Error):
    """A model or its encoder is damaged or unsupported."""


class DownloadError(ModelError):
    """An encoder is not in the cache, and could not be downloaded."""
