"""The limits on the work that reading one command may take."""

_MOST_CHARACTERS = 8_000_000  # that are scanned or that words expand to
_MOST_STEPS = 20_000
_DEEPEST = 32  # of wrappers, shells, subshells and substitutions inside each other


class TooMuch(Exception):
    """The command is past a limit of length, depth or expansion."""


class Budget:
    """The work that one command may take. Each method raises TooMuch when it is used up."""

    def __init__(self) -> None:
        self.bytes = self.pieces = self._characters = self._steps = 0

    def step(self, steps: int = 1, characters: int = 0) -> None:
        """Count commands or words, and the characters in them."""
        self._steps += steps
        self._characters += characters
        if self._steps > _MOST_STEPS or self._characters > _MOST_CHARACTERS:
            raise TooMuch

    def enter(self, depth: int) -> None:
        """Count one more level of nesting."""
        self.step()
        if depth > _DEEPEST:
            raise TooMuch
