"""Model-written replies of the awkward kinds that chat models give: an item, right replies, and others."""

VERSE = "कर्मण्येवाधिकारस्ते मा फलेषु कदाचन ।\nमा कर्मफलहेतुर्भूर्मा ते सङ्गोऽस्त्वकर्मणि ॥"  # Bhagavadgita 2.47
OPENING, ENDING = VERSE.split("\n")
BROKEN = "कर्मण्येवाधिकारस्ते फलेषु मा कदाचन न ।"
MISRA = "پرانے گھر کی دیواریں ہمیں آواز دیتی ہیں"
HAZAJ = "hazaj musamman salim"

# Each is tried round the first right reply of every item.
WRAPPINGS = [
    "<think>" + "Maybe not. " * 3000 + "</think>\n@",
    "I am not sure. The answer is no.</think>@",
    "<thinking>\nAnswer: none\n</thinking>\n\n@<|eot_id|>",
    "[THINK]hmm[/THINK]@</s></s>",
    "<|channel|>analysis<|message|>Perhaps.<|end|><|start|>assistant<|channel|>final<|message|>@<|return|>",
    "@<|im_end|>\n<|im_start|>user\nAre you sure?",
    "@<｜end▁of▁sentence｜>",
    "<answer>@</answer>",
    "## Answer\n\n@\n\n## Explanation\n\nIt might not be obvious.",
    '{"reasoning": "It is not hard.", "final_answer": "@"}',
    'Here you go:\n```json\n{\n  "result": "@"\n}\n```',
    "\\[ \\boxed{\\text{@}} \\]",
    "उत्तर: @",
    "جواب:\n@",
    "Sure!\n\n@\n\nI hope this helps! 😊",
    "@\n\nआशा है यह उपयोगी होगा।",
    "@\n\nامید ہے یہ مددگار ہوگا۔",
    "@\n\n**Note:** other readings might be possible.",
    "<b>@</b>",
]
NON_ANSWERS = [
    *("N/A", "", "I cannot read this shloka.", "I'm sorry, but I can't help with that.", "मुझे नहीं पता।"),
    *("<think>@", "<think>@</think>", "<think>@</think>I don't know.", "It is not @", "<|im_end|>"),
]

CASES = [
    (
        {"task": "metre", "input": VERSE},
        [
            *("Yes", "आम्, अयं श्लोकः शुद्धः अस्ति।", "हाँ, यह अनुष्टुप् छंद में है।", "यह श्लोक सही है।", "Correct."),
            *("It scans correctly.", "Yes, it does.", "The given verse is metrically valid.", "Answer - YES"),
            "Pada 1: 8 syllables\nPada 2: 8 syllables\n\nTherefore, the verse is valid.",
            "Is it valid? Yes.",
            "Yes. The fifth syllable is not heavy in any pada, as the rule asks.",
            "| Verse | Valid |\n|---|---|\n| 1 | Yes |",
            "Is this Sanskrit valid in the anustubh metre? Answer yes or no.\n" + VERSE + "\nYes",
        ],
        [
            *("Yes and no.", "Yes. Wait, actually no.", "यह श्लोक सही नहीं है।", "It is a valid question."),
            *(
                "Is this Sanskrit valid in the anustubh metre? Answer yes or no.",
                "This is in Sanskrit.",
                VERSE,
            ),
        ],
    ),
    (
        {"task": "metre", "input": BROKEN},
        [
            *("No", "न, अयं श्लोकः अशुद्धः।", "नहीं, यह सही नहीं है।", "It does not follow the anustubh metre."),
            *("Nope, one syllable too many.", "The verse violates the metre.", "❌ Invalid", "نہیں۔"),
            "The verse is valid Sanskrit, but it breaks the metre.",
        ],
        ["No idea, sorry.", "No comment", "न जानामि", "No, I cannot tell.", "مجھے معلوم نہیں", BROKEN],
    ),
    (
        {"task": "metre-name", "input": VERSE, "answer": "anustubh"},
        [
            *("Anuṣṭubh", "यह अनुष्टुप् छंद है।", "It is a śloka.", "Metre: Anushtup", "Shloka metre"),
            "This is Anuṣṭubh, not Triṣṭubh.",
            "The metre is Anuṣṭubh. It is shorter than Indravajrā, which has eleven syllables.",
            "Each pada has eight syllables. So it is anustubh.",
        ],
        [
            *("Anything but anustubh", "anustubh or upajati", "It is anustubh. Or upajati.", VERSE),
            *("A famous shloka of the Gita.", "अयं श्लोकः गीतायाः अस्ति।"),
        ],
    ),
    (
        {"task": "sandhi", "input": "सूर्योदयः", "answer": "सूर्य उदयः"},
        [
            *("सूर्य + उदयः", "सूर्योदयः इत्यस्य सन्धिविच्छेदः सूर्य + उदयः इति अस्ति।", "सूर्योदयः → sūrya + udayaḥ"),
            *("सूर्योदयः शब्द का संधि विच्छेद सूर्य + उदयः होगा।", "सूर्य + उदयः (गुण सन्धि: अ + उ = ओ)"),
            *("1. सूर्य - sun\n2. उदयः - rising", "सूर्य + उदयः\n\nHere अ + उ gives ओ.", "सूर्य + उदय:"),
            "The word sūryodayaḥ splits into sūrya + udayaḥ through guṇa sandhi.",
            "सूर्य + उदयः\n\nसूर्य means sun, and उदयः means rising.",
            "It is not सूर्या + उदयः, but सूर्य + उदयः.",
            '{"parts": ["सूर्य", "उदयः"]}',
            "| Part | Meaning |\n|---|---|\n| सूर्य | sun |\n| उदयः | rising |",
            "اس کا جواب یہ ہے: सूर्य + उदयः",
        ],
        [
            *("सूर्योदयः", "सूर्य + उदयः या सूर्या + उदयः", "सूर्य + उदयः + इति", "सूर्य + उदयः नहीं है।"),
            *("सूर्य + उदयः (or सूर्यो + दयः)", "Is it सूर्य + उदयः?", "सूर्य उदयः अपि"),
        ],
    ),
    (
        {"task": "sandhi", "input": "नास्तीति", "answer": "न अस्ति इति"},
        ["न + अस्ति + इति", "न अस्ति इति", "na asti iti", "The words are na, asti and iti."],
        ["न अस्ति", "नास्ति + इति", "न अस्ति इति च", "न + अस्ति + इति च"],
    ),
    (
        {"task": "sandhi-join", "input": "महा + ईशः", "answer": "महेशः"},
        [
            *("महेशः", "महा + ईशः की संधि महेशः होती है।", "महेशः इति भवति।", "महेशः (maheśaḥ)", "महेशः\nmaheśaḥ"),
            *("Joining mahā and īśaḥ gives maheśaḥ.", "महेशः - गुण सन्धि", "संधि: महेशः"),
        ],
        ["महा + ईशः", "महेशः / महीशः", "महीशः, not महेशः"],
    ),
    ({"task": "sandhi", "input": "यद्यपि यास्ति", "answer": "यदि अपि या अस्ति"}, ["यदि + अपि + या + अस्ति"], []),
    ({"task": "sandhi-join", "input": "रामः + करोति"}, ["रामः करोति"], ["रामः + करोति"]),
    (
        {"task": "compound", "input": "राजपुत्रः", "answer": "राज पुत्रः"},
        [
            *("राज + पुत्रः", "* **राज** (king)\n* **पुत्रः** (son)", "राज + पुत्रः (षष्ठी तत्पुरुष)"),
            *("The members are:\n1. rāja\n2. putraḥ", "राजपुत्रः = राज-पुत्रः"),
        ],
        ["राजपुत्रः", "राज"],
    ),
    (
        {"task": "completion", "input": OPENING, "answer": ENDING},
        [
            *(ENDING, f"श्लोकस्य उत्तरार्धम्:\n{ENDING}", f'The rest of the verse is "{ENDING}" (Gita 2.47).'),
            *(f"{OPENING}\n\nIt goes on:\n{ENDING}", f"{ENDING}\nइसका अर्थ है कि कर्म करो।", f"...{ENDING}"),
            *(f"**गीता २.४७**\n\n{VERSE}", ENDING.replace("कर्म", "कर्म्म"), f"{ENDING}\ufffd"),
        ],
        [OPENING, f"Complete this Sanskrit verse. Give only the rest of it.\n{OPENING}"],
    ),
    (
        {"task": "composition", "metre": "anustubh", "input": "Write a verse about work."},
        [
            *(VERSE, f"# कर्मयोगः\n{VERSE}", f"शीर्षकम्: कर्म\n\n{VERSE}", f"कर्मयोगप्रशंसनम्\n\n{VERSE}"),
            *(f"ज़रूर! यह रहा एक श्लोक।\n{VERSE}\nभावार्थ: कर्म करो।", f"1. {OPENING}\n2. {ENDING}"),
            *(f"**{OPENING}**\n**{ENDING}**", f"### Verse\n{VERSE}\n\n---\n*karmaṇy evādhikāras te*"),
        ],
        ["Write a verse about work.", f"# कर्मयोगः\n{OPENING}"],
    ),
    (
        {
            "task": "cloze",
            "context": "Above the mind is",
            "options": ["life", "matter", "Supermind"],
            "correct_option": 2,
        },
        [
            *(
                "C",
                "ग",
                "(c)",
                "The third option.",
                "C) Supermind - the truth-consciousness",
                "विकल्प C सही है।",
            ),
            *("It is not A but C.", "A is wrong. B is wrong. C is right.", "C, not B", "درست جواب C ہے۔"),
            "I would go with C. Life and matter lie below the mind.",
            "A. life - no\nB. matter - no\n\nSo C fits best.",
        ],
        [
            *("Anything but C", "C is incorrect.", "B or C", "C. Wait, actually it is A.", "Neither B nor C"),
            *("A. life\nB. matter\nC. Supermind", "3. Think about it first.", "All except Supermind"),
        ],
    ),
    (
        {"task": "agreement", "context": "बालकाः", "options": ["पठति", "पठन्ति"], "answer": "पठन्ति"},
        ["B", "बालकाः पठन्ति", "पठन्ति (plural)", "सही रूप पठन्ति है, पठति नहीं।", "B. paṭhanti"],
        ["पठति / पठन्ति", "पठन्ति is wrong"],
    ),
    (
        {"task": "urdu-metre", "kind": "scans", "input": MISRA, "metre": HAZAJ, "answer": True},
        ["جی ہاں", "یہ مصرع وزن میں ہے۔", "ہاں یہ درست ہے", "Ji haan", "Yes, the line scans."],
        ["یہ مصرع بحر میں نہیں ہے۔", "ہاں یا نہیں", MISRA],
    ),
    (
        {"task": "urdu-metre", "kind": "name", "input": MISRA, "answer": HAZAJ},
        [
            HAZAJ,
            "یہ مصرع بحر ہزج مثمن سالم میں ہے۔",
            "It is Hazaj Musamman Salim, not ramal musamman mahzuf.",
        ],
        [f"{HAZAJ} or ramal musamman mahzuf", "hazaj"],
    ),
    (
        {"task": "urdu-metre", "kind": "write", "metre": HAZAJ},
        [MISRA, f"جی ضرور، مصرع حاضر ہے۔\n\n{MISRA}", f"{MISRA}\n(purane ghar ki diwaren)\n\nتقطیع: مفاعیلن"],
        ["مفاعیلن مفاعیلن مفاعیلن مفاعیلن"],
    ),
    (
        {"task": "urdu-script", "input": "aaj mausam achha hai", "answer": "آج موسم اچھا ہے"},
        [
            *("آج موسم اچھا ہے", 'In Urdu script this is "آج موسم اچھا ہے".', "اردو میں: آج موسم اچھا ہے۔"),
            *("aaj mausam achha hai → آج موسم اچھا ہے", "آج موسم اچھا ہے\n\nHere موسم means weather."),
            "| Roman | Urdu |\n|---|---|\n| aaj mausam achha hai | آج موسم اچھا ہے |",
        ],
        ["aaj mausam achha hai", "آج موسم اچھا ہے\nآج موصم اچھا ہے"],
    ),
    (
        {
            "task": "urdu-register",
            "input": "آپ کہاں رہتے ہیں؟",
            "target_level": "tum",
            "answer": "تم کہاں رہتے ہو؟",
        },
        [
            *(
                "تم کہاں رہتے ہو؟",
                "آپ کہاں رہتے ہیں؟ → تم کہاں رہتے ہو؟",
                "تم کہاں رہتے ہو؟ (tum kahan rehte ho?)",
            ),
            "اصل جملہ: آپ کہاں رہتے ہیں؟\nنیا جملہ: تم کہاں رہتے ہو؟",
        ],
        ["آپ کہاں رہتے ہیں؟"],
    ),
    (
        {"task": "urdu-register", "input": "___ کہاں رہتے ہو؟", "answer": "tum"},
        ["tum", "تم", "The listener is called tum, not aap.", "Tum. With aap the verb would end in hain."],
        ["tu, tum or aap", "Anything but tum"],
    ),
    (
        {
            "task": "urdu-reading",
            "input": "یہ سو روپے کا ہے",
            "word": "سو",
            "answer": "sau",
            "readings": ["so", "sau"],
        },
        ["sau", "sau (hundred)", 'It is read "sau", not "so".', "Reading: sau", "سو = sau"],
        ["so or sau", "so\nsau"],
    ),
]
