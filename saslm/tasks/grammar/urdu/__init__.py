"""The Urdu grammar set: a lexicon, and the sentence frames that test each point."""
