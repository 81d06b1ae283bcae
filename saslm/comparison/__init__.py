"""Is one model or recipe really better than another, and what did it forget?"""
