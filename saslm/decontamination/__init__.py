"""Were the items, or the answers, in the training text?"""
