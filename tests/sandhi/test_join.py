import pytest

from saslm import InputError
from saslm.sandhi.join import check, check_slp1, join, join_slp1
from saslm.sandhi.rules import all_rules
from saslm.text.schemes import SCHEMES, transliterate


@pytest.mark.parametrize("rule", all_rules(), ids=lambda rule: rule.key)
def test_each_rule_gives_its_example(rule):
    parts, joined = rule.example.split("=")
    forms = join_slp1(parts.split("+"), rare=True)
    assert any(form.text == joined and rule in form.rules for form in forms)


@pytest.mark.parametrize(
    ("parts", "forms", "sutra"),
    [
        ("vidyā arthī", ["vidyārthī"], "6.1.101"),
        ("sūrya udayaḥ", ["sūryodayaḥ"], "6.1.87"),
        ("madhu ariḥ", ["madhvariḥ"], "6.1.77"),
        ("śivaḥ arcyaḥ", ["śivo'rcyaḥ"], "6.1.113"),
        ("rāmaḥ iti", ["rāma iti", "rāmayiti"], "8.3.17"),
        ("saḥ gacchati", ["sa gacchati"], "6.1.132"),
        ("eṣaḥ viṣṇuḥ", ["eṣa viṣṇuḥ"], "6.1.132"),
        ("saḥ aham", ["so'ham"], "6.1.113"),
        ("punaḥ api", ["punarapi"], "8.3.15"),
        ("go akṣaḥ", ["gavākṣaḥ", "go akṣaḥ"], "6.1.123"),
        ("go yūtiḥ", ["gavyūtiḥ", "goyūtiḥ"], "6.1.79"),
        ("bṛhat patiḥ", ["bṛhaspatiḥ", "bṛhatpatiḥ"], "6.1.157"),
        ("namaḥ kṛtya", ["namaskṛtya", "namaḥkṛtya"], "8.3.40"),
        ("puraḥ karoti", ["puraskaroti", "puraḥkaroti"], "8.3.40"),
        ("tiraḥ kriyate", ["tiraskriyate", "tiraḥkriyate"], "8.3.42"),
        ("namaḥ khalu", ["namaḥkhalu"], None),
        ("namaḥ punaḥ", ["namaḥpunaḥ"], None),
        ("namaḥ kṛṣṇāya", ["namaḥkṛṣṇāya"], None),
        ("puraḥ paśyati", ["puraḥpaśyati"], None),
        ("tiraḥ pavitram", ["tiraḥpavitram"], None),
        ("punar ramate", ["punāramate"], "8.3.14"),
        ("amī atra", ["amī atra"], "1.1.12"),
        ("tat mātram", ["tanmātram"], "8.2.39"),
        ("etat murāriḥ", ["etanmurāriḥ", "etadmurāriḥ"], "8.2.39"),
        ("tān tān", ["tāṃstān", "tām̐stān"], "8.3.7"),
        ("ā padam", ["āpadam", "āspadam"], None),
        ("na ca api iti", ["nacāpīti"], "6.1.101"),
    ],
)
def test_forms_with_the_usual_one_first(parts, forms, sutra):
    found = join(parts.split())
    assert [form.text for form in found] == forms
    assert next((rule.sutra for rule in found[0].rules), None) == sutra


@pytest.mark.parametrize(
    ("joined", "parts", "valid"),
    [
        ("अज्ञानेनावृतं", "अज्ञानेन आवृतम्", True),
        ("अज्ञानेनावृतं", "अज्ञानेन वृतम्", False),
        ("सोsपि", "सः अपि", True),
        ("विद्यार्थी", "vidyā arthī", True),
        ("kiṃ ca", "kim ca", True),
        ("kiñca", "kim ca", True),
        ("kartari śap", "karttari śap", True),
        ("harī etau", "harī etau", True),
        ("vidyarthī", "vidyā arthī", False),
        ("vidyārtī", "vidyā arthī", False),
        ("so gacchati", "saḥ gacchati", False),
        ("puno'pi", "punaḥ api", False),
        ("rāmaḥ api", "rāmaḥ api", False),
    ],
)
def test_check(joined, parts, valid):
    assert (check(joined, parts.split()) is not None) == valid


@pytest.mark.parametrize("scheme", SCHEMES)
def test_any_script(scheme):
    parts = [transliterate(part, "iast", scheme) for part in ("madhu", "ariḥ", "ca")]
    joined = join(parts, scheme=scheme)[0].text
    assert joined == transliterate("madhvariśca", "iast", scheme)
    assert check(joined, parts, scheme=scheme)


def test_many_optional_junctions_do_not_multiply():
    words = ["kim", "tat", "mama"] * 60
    forms = join_slp1(words)
    assert len(forms) == 32
    assert check_slp1("kintadmama" * 60, words)


@pytest.mark.parametrize("parts", [[], ["rāma", ""], ["rāma", "123"], ["राम", "quick"]])
def test_what_is_not_sanskrit_is_refused(parts):
    with pytest.raises(InputError):
        join(parts)


def test_a_pluta_vowel_makes_no_sandhi():
    (form,) = join(["देवदत्त३", "एहि"])
    assert (form.text, [rule.sutra for rule in form.rules]) == ("देवदत्त३ एहि", ["6.1.125"])
    assert check("देवदत्त३ एहि", ["देवदत्त३", "एहि"])
    assert not check("देवदत्तेहि", ["देवदत्त३", "एहि"])
    assert [form.text for form in join(["rāma3", "iti"], scheme="iast")] == ["rāmeti", "rāma3 iti"]
    assert join(["ओ३म्", "इति"])[0].text == "ओ३मिति"
    assert join(["rāma31", "atra"], scheme="iast")[0].text == "rāmātra"
