from random import Random

import pytest

from saslm.metre import identify
from saslm.metre.fit import Rules
from saslm.metre.shortcut import sloka_with_slips


@pytest.mark.parametrize("rules", [Rules(), Rules(pathya_only=True), Rules(strict=True)])
def test_a_sloka_with_slips_is_read_as_the_search_reads_it(monkeypatch, rules):
    random = Random(0)

    def half():
        return "".join(w if random.random() < 0.85 else random.choice("GLP") for w in "GGLGLGGGLLGGLGLG")

    texts = [random.choice("|,").join(half() for _ in range(random.randint(1, 2))) for _ in range(300)]
    texts = [text for text in texts if sloka_with_slips(text, rules)]
    quick = [identify.check.__wrapped__(text, "anustubh", rules) for text in texts]
    monkeypatch.setattr(identify, "sloka_with_slips", lambda marked, rules: None)
    assert [verdict.padas for verdict in quick] == [
        identify.check.__wrapped__(text, "anustubh", rules).padas for text in texts
    ]
    assert sum(not verdict.valid for verdict in quick) > 50
