"""The measures that the word check adds to a task of written verse."""

from saslm.stats.figure import Measure

KNOWN_WORDS = Measure("known_words", "letters in known words", rises_with_training=True)
COPIED = Measure("copied", "letters copied from the training text", lower_is_better=True)
